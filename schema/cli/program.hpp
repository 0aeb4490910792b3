// How all three programs read their command line and report failure.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "schema/base/escape.hpp"
#include "schema/cli/examples.hpp"
#include "version.hpp"

namespace ratchetlog {

inline constexpr int kExitBadUsage = 2;

inline std::string describe_missing_command(CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining();
  std::string text =
      unknown.empty() ? "give a command:" : fmt::format("'{}' is not one of the commands:", unknown.front());
  for (const CLI::App* command : app.get_subcommands({})) text += " " + command->get_name();
  return text;
}

// One that has commands under it shows the first example of each. Returns its own first, if it has any.
inline std::string add_examples(CLI::App& command, const std::string& words) {
  const std::vector<CLI::App*> commands = command.get_subcommands({});
  std::vector<std::string> examples = commands.empty() ? examples_of(words) : std::vector<std::string>();
  for (CLI::App* each : commands) examples.push_back(add_examples(*each, words + " " + each->get_name()));
  std::erase(examples, "");
  if (examples.empty()) return "";

  std::string footer = command.get_footer();
  footer += footer.empty() ? "Examples:" : "\n\nExamples:";
  for (const std::string& example : examples) footer += "\n  " + example;
  command.footer(footer);
  return examples.front();
}

// `describe` adds the options to a CLI::App, with callbacks that do the work. Any failure gives one line
// on standard error. Returns the exit code if there was a failure or a request for help, and otherwise 0.
template <typename Describe>
int run_program(const char* name, int argc, char** argv, int exit_on_error, Describe describe) noexcept {
  const auto complain = [&](const char* text, const char* advice) {
    std::fprintf(stderr, "%s: %s%s\n", name, printable(text).c_str(), advice);
  };
  try {
    CLI::App app("", name);
    app.set_version_flag("--version", fmt::format("{} {}", name, RATCHETLOG_VERSION));
    describe(app);
    add_examples(app, name);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app.exit(request);
    } catch (const CLI::RequiredError&) {
      CLI::App* innermost = &app;
      while (!innermost->get_subcommands().empty()) innermost = innermost->get_subcommands().front();
      if (innermost->get_require_subcommand_min() == 0) throw;
      throw CLI::ParseError(describe_missing_command(*innermost), kExitBadUsage);
    }
    return 0;
  } catch (const CLI::ParseError& error) {
    complain(error.what(), " (see --help)");
    return kExitBadUsage;
  } catch (const std::exception& error) {
    complain(error.what(), "");
    return exit_on_error;
  }
}

}  // namespace ratchetlog
