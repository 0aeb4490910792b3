// `ratchetlog show` prints entries, and checks each one.
#pragma once

#include "verifier/query/command_line.hpp"
#include "verifier/query/show.hpp"

namespace ratchetlog {

inline void add_show_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ShowOptions>();
  CLI::App& show = *app.add_subcommand("show", "Print entries, checking each and marking those not trusted");
  add_log_set_options(show, options->logs);
  add_output_option(show, options->output);
  add_selection_options(show, options->selection);
  show.add_option("-n,--lines", options->lines, "Only the newest N entries or the highest N counts, or all")
      ->type_name("N");
  CLI::Option* reverse = show.add_flag("-r,--reverse", options->reverse, "The newest first");
  CLI::Option* follow =
      show.add_flag("-f,--follow", options->follow, "Go on printing entries as they are sealed")
          ->excludes(reverse);
  CLI::Option* sort =
      show.add_flag("--sort", options->sort, "In the order of the chosen time, not of the log")
          ->excludes(follow);
  CLI::Option* count =
      show.add_flag("--count", options->count, "Print only how many entries match")->excludes(follow, sort);
  CLI::Option* count_by =
      add_repeatable(
          show, "--count-by", options->count_by, "FIELD",
          "Count by host, app, sender, hour, a field or a named group of --grep; commas part several")
          ->delimiter(',')
          ->excludes(follow, sort);
  for (CLI::Option* context : {show.add_option("-A,--after-context", options->after,
                                               "Also N entries of the same sender after each match"),
                               show.add_option("-B,--before-context", options->before,
                                               "Also N entries of the same sender before each match"),
                               show.add_option("-C,--context", options->context, "Both of those")}) {
    context->type_name("N")->excludes(follow, sort, count, count_by);
  }
  show.add_flag("--any-sender", options->context_of_any_sender,
                "Take the entries around a match from every sender");
  show.add_flag("--no-pager", options->no_pager, "Print straight to a terminal");
  show.add_option("--color", options->colour, "Whether to colour marks and severe messages")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->capture_default_str();
  show.callback([options, &exit_code] { exit_code = run_show(*options); });
}

}  // namespace ratchetlog
