// `ratchetlog report` writes the verdict as one HTML page.
#pragma once

#include "verifier/query/command_line.hpp"
#include "verifier/report/run.hpp"

namespace ratchetlog {

// Read from the parser, so that an option that `verify` gains is repeated, and its file hashed, unasked.
inline std::vector<GivenOption> options_given_to(const CLI::App& command) {
  using Kind = GivenOption::Kind;
  std::vector<GivenOption> given;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional() || option->count() == 0) continue;
    const std::string name = option->get_name();
    const std::string type = option->get_type_name();
    if (option->get_expected_max() == 0) {
      if (option->as<bool>()) given.push_back({name, Kind::kFlag});
      continue;
    }
    const bool is_input = type.find("FILE") != std::string::npos && name != "--out";
    const Kind kind = type == "TIME" ? Kind::kTime : is_input ? Kind::kFile : Kind::kText;
    for (const std::string& value : option->results()) given.push_back({name, kind, value});
  }
  return given;
}

inline void add_report_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App& command = *app.add_subcommand("report", "Check the log, and write the result as one HTML page");
  add_check_options(command, options->check);
  add_selection_options(command, options->selection);
  command.add_option("--out", options->out, "The page to write, or - for standard output")
      ->type_name("FILE")
      ->required();
  command.add_flag("--json", options->json, "Print the verdict as one JSON object");
  command.callback([options, &command, &exit_code] {
    options->given = options_given_to(command);
    exit_code = run_report(*options);
  });
}

}  // namespace ratchetlog
