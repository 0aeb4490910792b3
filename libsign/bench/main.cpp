// signbench: lists, measures and recommends signature schemes.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

#include "libsign/bench/advice.hpp"
#include "libsign/bench/assisted.hpp"
#include "libsign/bench/comparisons.hpp"
#include "libsign/bench/measure.hpp"
#include "libsign/bench/table.hpp"
#include "libsign/registry/rows.hpp"
#include "ratchetlog/sign/registry.hpp"
#include "version.hpp"

namespace ratchetlog::sign::bench {
namespace {

struct Options {
  std::vector<std::string> plugins;
  std::vector<std::string> specs;
  std::vector<std::string> bases{"ed25519", "ecdsa-p256", "rsa-3072", "dsa-3072"};
  bool describe = false;
  bool json = false;
  Effort effort;
  Workload workload;
  double longest_wait = 300;
  std::string out;
  std::string paper;
  unsigned depth = 20;
  unsigned height = 17;
};

// Not CLI::Range, which lets "nan" through.
CLI::Validator between(double least, double most) {
  return {[=](const std::string& text) {
            char* end = nullptr;
            const double value = std::strtod(text.c_str(), &end);
            const bool valid = !text.empty() && *end == '\0' && value >= least && value <= most;
            return valid ? std::string() : fmt::format("must be a number from {:g} to {:g}", least, most);
          },
          ""};
}

double seconds_in(const std::string& name, const std::string& text, double least = 1e-3) {
  static const std::map<std::string, double> kUnits{{"ms", 1e-3},     {"s", 1},    {"m", 60},
                                                    {"min", 60},      {"h", 3600}, {"d", 86400},
                                                    {"w", 7 * 86400}, {"y", kYear}};
  char* unit = nullptr;
  const double amount = std::strtod(text.c_str(), &unit);
  const auto found = kUnits.find(text == "0" ? "s" : unit);
  const double seconds = found == kUnits.end() || unit == text.c_str() ? -1 : amount * found->second;
  if (!std::isfinite(seconds) || seconds < least) {
    throw Error(name + " must be a positive duration such as 100ms, 60s, 12h, 90d or 10y");
  }
  return seconds;
}

template <typename Seconds>
void add_duration(CLI::App& command, const std::string& name, Seconds& seconds, const std::string& help,
                  double least = 1e-3) {
  const auto read = [name, least, &seconds](const std::string& text) {
    seconds = seconds_in(name, text, least);
  };
  command.add_option_function<std::string>(name, read, help)->type_name("DURATION");
}

// Those that init accepts as they are.
std::vector<std::string> strong_examples(const Registry& registry) {
  std::vector<std::string> specs;
  for (const Registry::Entry& entry : registry.entries()) {
    if (registry.parse(entry.example)->security_bits() >= 128) specs.push_back(entry.example);
  }
  return specs;
}

void list(const Registry& registry, const Options& options) {
  if (!options.describe) {
    for (const std::string& spec : strong_examples(registry)) fmt::print("{}\n", spec);
    return;
  }
  Table table{{"scheme", "what it is", "example", "periods", "bits"}};
  for (const Registry::Entry& entry : registry.entries()) {
    const SchemePtr example = registry.parse(entry.example);
    table.push_back({entry.usage, entry.summary, entry.example, std::to_string(example->periods()),
                     std::to_string(example->security_bits())});
  }
  print_table(table, 3);
  for (const Row& row : built_in_rows()) {
    try {
      Registry().parse(row.example);
    } catch (const Error& missing) {
      fmt::print("{}\n", missing.what());
    }
  }
}

void run(const Registry& registry, const Options& options) {
  const auto results = measure(
      parse_all(registry, options.specs.empty() ? strong_examples(registry) : options.specs), options.effort);
  options.json ? print_measurements_as_json(results) : print_measurements(results);
}

std::vector<Candidate> measured_candidates(const Registry& registry, const Options& options) {
  const Lifetime periods = options.workload.periods();
  return candidates_for(price_bases(parse_all(registry, options.bases), options.effort.seconds), periods,
                        options.longest_wait);
}

void advise(const Registry& registry, const Options& options) {
  print_advice(options.workload, measured_candidates(registry, options), options.longest_wait, options.json);
}

void map(const Registry& registry, const Options& options) {
  const std::string svg =
      draw_map(measured_candidates(registry, options), options.workload, options.longest_wait);
  if (options.out.empty()) return fmt::print("{}", svg);
  if (!(std::ofstream(options.out) << svg << std::flush)) {
    throw Error(fmt::format("cannot write {}: {}", options.out, std::strerror(errno)));
  }
}

void add_model_options(CLI::App& command, Options& options) {
  add_duration(command, "--key-interval", options.workload.key_interval, "Length of a period (60s)");
  const auto read_lifetime = [&lifetime = options.workload.lifetime](const std::string& text) {
    lifetime = text == "unknown" ? std::nullopt : std::optional(seconds_in("--lifetime", text));
  };
  command
      .add_option_function<std::string>("--lifetime", read_lifetime,
                                        "How long the key will be used (1y), or 'unknown'")
      ->type_name("DURATION");
  add_duration(command, "--max-lifetime", options.workload.max_lifetime,
               "How long it must be able to last (--lifetime; 100y if that is unknown)");
  add_duration(command, "--max-wait", options.longest_wait,
               "Longest acceptable key generation or update (5min)");
  command.add_flag("--in-order", options.workload.in_order, "Verifiers read whole logs, not single proofs");
  command.add_option("--base", options.bases, "Base schemes to consider")
      ->type_name("SPEC")
      ->capture_default_str();
}

void define_commands(CLI::App& app, Options& options) {
  const auto command = [&](const char* name, const char* help,
                           void (*action)(const Registry&, const Options&)) {
    CLI::App* added = app.add_subcommand(name, help)->fallthrough();
    return added->callback([&options, action] {
      Registry registry;
      for (const std::string& plugin : options.plugins) registry.load_plugin(plugin);
      action(registry, options);
    });
  };
  app.add_option("--plugin", options.plugins, "Load a scheme from a shared object")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--seconds", options.effort.seconds, "CPU time to spend on each figure (0.3)")
      ->check(between(0, 3600));

  command("list", "Print a working SPEC for every scheme", list)
      ->add_flag("--describe", options.describe, "Explain each, and include the weak ones");

  CLI::App* measuring = command("run", "Measure times and sizes", run);
  measuring->add_option("SPEC", options.specs, "Schemes to measure (all that list prints)");
  measuring->add_option("--periods", options.effort.periods, "Periods to walk through (255)")
      ->check(between(1, 1e12));
  measuring->add_flag("--json", options.json, "Print JSON");

  CLI::App* advising = command("advise", "Name the cheapest scheme for a workload", advise);
  advising->add_option("--messages-per-day", options.workload.messages_per_day, "Messages logged (1000000)")
      ->check(between(0, 1e15));
  advising
      ->add_option("--verifications", options.workload.verifications_per_signature,
                   "Times each signature is verified (1)")
      ->check(between(1e-9, 1e12));
  add_duration(*advising, "--batch-delay", options.workload.batch_delay,
               "batch.max_delay (100ms); 0 signs every message", 0);
  add_model_options(*advising, options);
  advising->add_flag("--json", options.json, "Print JSON");

  CLI::App* mapping = command("map", "Draw the cheapest scheme over R1 and R2*, as SVG", map);
  add_model_options(*mapping, options);
  mapping->add_option("--out", options.out, "Write here instead of standard output")->type_name("FILE");

  command("targets", "Measure the library's speed targets (takes minutes)",
          [](const Registry&, const Options& given) { print_targets(given.depth, given.effort.seconds); })
      ->add_option("--depth", options.depth, "Walk the default scheme through 2^depth periods (20)")
      ->check(between(1, 31));
  command("papers", "Measure the papers' headline ratios (takes minutes)",
          [](const Registry&, const Options& given) {
            if (given.paper != "kim-oh") print_construction_ratios(given.effort.seconds);
            if (given.paper.empty()) fmt::print("\n");
            if (given.paper != "cronin") print_factoring_ratios(given.effort.seconds);
          })
      ->add_option("--paper", options.paper, "Only that paper's")
      ->check(CLI::IsMember({"cronin", "kim-oh"}));
  command("fmtseq", "Measure FMTseq's targets against RSA, beside its paper's figures",
          [](const Registry&, const Options& given) { print_hash_based(given.height, given.effort.seconds); })
      ->add_option("--height", options.height, "Use trees of 2^height keys (17)")
      ->check(between(4, 20));
  command("assisted", "Compare SAOTS with SAS, beside their paper's figures",
          [](const Registry&, const Options& given) { print_assisted(given.effort.seconds); });
}

int parse_and_run(int argc, char** argv) {
  Options options;
  CLI::App app("Lists, measures and recommends forward-secure signature schemes.", "signbench");
  app.set_version_flag("--version", "signbench " RATCHETLOG_VERSION);
  app.footer(
      "Examples:\n  signbench list --describe\n  signbench run 'mmm(ed25519)' 'isum(ecdsa-p256,16)'\n"
      "  signbench advise --messages-per-day 5000000");
  app.require_subcommand(0, 1);
  define_commands(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  if (app.get_subcommands().empty())
    throw Error("name a command: list, run, advise, map, targets, papers, fmtseq or assisted");
  if (std::fflush(stdout) != 0) throw Error(fmt::format("cannot write the output: {}", std::strerror(errno)));
  return 0;
}

}  // namespace
}  // namespace ratchetlog::sign::bench

int main(int argc, char** argv) {
  try {
    return ratchetlog::sign::bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%ssignbench: %s\n", isatty(STDERR_FILENO) == 1 ? "\r\033[K" : "", error.what());
    return 2;
  }
}
