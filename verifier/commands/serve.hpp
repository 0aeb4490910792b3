// `ratchetlog serve` shows logs in a browser.
#pragma once

#include <algorithm>

#include "verifier/commands/report.hpp"
#include "verifier/serve/run.hpp"

namespace ratchetlog {

inline SelectionOptions parse_selection_words(std::vector<std::string> words) {
  SelectionOptions selection;
  CLI::App parser;
  parser.set_help_flag();
  add_selection_options(parser, selection);
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  parser.parse(words);
  return selection;
}

inline std::vector<serve::FilterHelp> help_on_selection() {
  SelectionOptions unused;
  CLI::App parser;
  parser.set_help_flag();
  add_selection_options(parser, unused);
  std::vector<serve::FilterHelp> filters;
  for (const CLI::Option* option : parser.get_options()) {
    filters.push_back(
        {option->get_name(), option->get_snames().empty() ? "" : "-" + option->get_snames().front(),
         option->get_expected_max() == 0 ? "" : option->get_type_name(), option->get_description()});
  }
  return filters;
}

inline void add_serve_command(CLI::App& app, int& /*exit_code*/) {
  const auto options = std::make_shared<serve::Options>();
  CLI::App& command =
      *app.add_subcommand("serve", "Show logs in a browser on this machine, checking each entry");
  add_log_set_options(command, options->logs);
  command.add_option("--port", options->port, "The port on 127.0.0.1 (default: any that is free)")
      ->type_name("N");
  command.footer(
      "It prints the viewer's address, which holds a new token, and runs until it is interrupted.");
  command.callback([options, &command] {
    options->given = options_given_to(command);
    options->filters = help_on_selection();
    options->parse_filters = parse_selection_words;
    serve::run(*options);
  });
}

}  // namespace ratchetlog
