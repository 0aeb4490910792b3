// `ratchetlog show` prints entries, and checks each one.
#pragma once

#include "verifier/options/command_line.hpp"
#include "verifier/query/show.hpp"

namespace ratchetlog {

inline void add_show_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ShowOptions>();
  CLI::App& show = *app.add_subcommand("show", "Print entries, checking each and marking those not trusted");
  add_check_options(show, options->check);
  add_output_option(show, options->output);
  add_range_options(show, options->range);
  add_repeatable(show, "--host", options->filter.hosts, "NAME", "Only entries that name this host");
  add_repeatable(show, "-t,--app", options->filter.apps, "NAME", "Only entries that name this program");
  add_repeatable(show, "--transport", options->filter.transports, "NAME",
                 "Only entries that came this way; self is the daemon");
  show.add_option("-p,--priority", options->filter.priority,
                  "Only this severity and worse, or a range such as err..notice")
      ->type_name("LEVEL");
  show.add_option("-g,--grep", options->filter.pattern,
                  "Only messages that match this Perl pattern; all in lower case, it ignores case")
      ->type_name("PATTERN");
  show.add_flag("--case-sensitive", options->filter.case_sensitive, "Never ignore case in --grep");
  show.add_option("-n,--lines", options->lines, "Only the newest N entries, or all")->type_name("N");
  CLI::Option* reverse = show.add_flag("-r,--reverse", options->reverse, "The newest first");
  show.add_flag("-f,--follow", options->follow, "Go on printing entries as they are sealed")
      ->excludes(reverse);
  show.add_flag("--no-pager", options->no_pager, "Print straight to a terminal");
  show.add_option("--color", options->colour, "Whether to colour marks and severe messages")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->capture_default_str();
  show.callback([options, &exit_code] { exit_code = run_show(*options); });
}

}  // namespace ratchetlog
