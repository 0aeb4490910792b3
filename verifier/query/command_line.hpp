// The options of the commands that search.
#pragma once

#include "verifier/options/command_line.hpp"
#include "verifier/query/log_set.hpp"
#include "verifier/query/selection.hpp"

namespace ratchetlog {

// The stores and keys of one or several logs, and all the options of `verify`.
inline void add_log_set_options(CLI::App& command, LogSetOptions& options) {
  add_check_options(command, options.check);
  command.get_option("STORE")->description("Stores, segments or folders, of one log or of several");
  command.get_option("--key")->description(
      "A public key, from a copy kept off the host, or a folder of them; repeat for more");
  command.add_option("--index", options.index, "Read only what can match, by the index in this folder")
      ->type_name("DIR");
}

inline void add_selection_options(CLI::App& command, SelectionOptions& options) {
  FilterOptions& filter = options.filter;
  add_range_options(command, options.range);
  command.add_option("--time", options.time, "Which time is meant: that of receipt, or the sender's own")
      ->check(CLI::IsMember({"received", "event"}))
      ->capture_default_str();
  add_repeatable(command, "--host", filter.hosts, "NAME",
                 "Only entries that name this host; * and ? are wildcards");
  add_repeatable(command, "-t,--app", filter.apps, "NAME",
                 "Only entries that name this program, such as 'sshd*'");
  add_repeatable(command, "--peer", filter.peers, "ADDRESS",
                 "Only entries from this address, network, certificate name or file");
  add_repeatable(command, "--transport", filter.transports, "NAME",
                 "Only entries that came this way; self is the daemon");
  command
      .add_option("-p,--priority", filter.priority,
                  "Only this severity and worse, or a range such as err..notice")
      ->type_name("LEVEL");
  add_repeatable(command, "-w,--word", filter.words, "WORD",
                 "Only entries with this whole word, address or path, in any case; repeat to need several");
  add_repeatable(command, "--any-word", filter.any_words, "WORD",
                 "Only entries with at least one of these words");
  add_repeatable(command, "--field", filter.fields, "NAME=VALUE",
                 "Only entries with this field, or with NAME!=VALUE those without it");
  command
      .add_option("-g,--grep", filter.pattern,
                  "Only messages that match this Perl pattern; all in lower case, it ignores case")
      ->type_name("PATTERN");
  add_repeatable(command, "--exclude", filter.excludes, "PATTERN",
                 "Leave out messages that match this pattern");
  add_repeatable(command, "--exclude-host", filter.excluded_hosts, "NAME", "Leave out this host");
  add_repeatable(command, "--exclude-app", filter.excluded_apps, "NAME", "Leave out this program");
  command.add_flag("--case-sensitive", filter.case_sensitive, "Never ignore case in --grep and --exclude");
}

}  // namespace ratchetlog
