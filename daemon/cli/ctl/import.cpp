// `ratchetlogctl import`.
#include "daemon/input/file/import.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "daemon/cli/ctl/commands.hpp"
#include "daemon/control/client.hpp"
#include "daemon/input/file/import_history.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/plural.hpp"
#include "schema/log/format/events.hpp"

namespace ratchetlog {
namespace {

struct ImportArguments {
  std::vector<std::string> files;
  std::string zone = "local";
  ImportOptions options;
  bool dry_run = false;
};

// Short enough for one request.
std::string names_for_event(const std::vector<PlannedFile>& files) {
  constexpr std::size_t kLongest = 2000;
  std::string names;
  std::size_t listed = 0;
  for (; listed < files.size() && names.size() < kLongest; ++listed) {
    const std::string name = files[listed].name();
    names += (listed == 0 ? "" : ", ") + name.substr(0, kLongest / 2);
  }
  return listed == files.size() ? names : fmt::format("{} and {} more", names, files.size() - listed);
}

// The import's lines are sealed with today's time, so a reader must be told where they came from.
void seal_import_event(const Folder& folder, std::string_view kind, const std::string& text) {
  try {
    ask_daemon(folder, fmt::format("{} {}", kind, text));
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("an older version") == std::string_view::npos) throw;
    fmt::print(stderr, "ratchetlogctl: the running daemon is too old to seal the event '{}'\n", kind);
  }
}

// Scripts must not meet a question, so a person at a terminal is only given time to interrupt.
void warn_before_import(const std::vector<std::string>& warnings, const ImportArguments& arguments) {
  for (const std::string& warning : warnings) fmt::print(stderr, "ratchetlogctl: warning: {}\n", warning);
  if (warnings.empty() || arguments.dry_run || arguments.options.text.force || isatty(STDERR_FILENO) == 0)
    return;
  constexpr std::chrono::seconds kPause(10);
  fmt::print(stderr, "An import cannot be undone. Press Ctrl-C to stop, or it goes on in {} seconds.\n",
             kPause.count());
  std::this_thread::sleep_for(kPause);
}

KnownContents known_imports(const Folder& folder, const ImportOptions& options) {
  try {
    return read_import_history(folder);
  } catch (const Error& error) {
    if (options.skip_imported) throw;
    fmt::print(stderr, "ratchetlogctl: cannot check for earlier imports: {}\n", error.what());
    return {};
  }
}

void remember_import(const Folder& folder, const Import::Totals& totals) {
  try {
    add_to_import_history(folder, totals.contents, Clock().wall());
  } catch (const Error& error) {
    fmt::print(stderr, "ratchetlogctl: later imports will not know of this one: {}\n", error.what());
  }
}

// Returns when every line is sealed and durable.
Import::Totals seal_files(const Folder& folder, const ImportPlan& plan, const ImportArguments& arguments) {
  const std::string names = names_for_event(plan.files());
  RecordUpload upload(folder);
  bool started = false;
  const auto add = [&](const Record& record) {
    if (!std::exchange(started, true)) seal_import_event(folder, kImportStartedEvent, "importing " + names);
    upload.add(record);
  };
  Import files(plan, {add, [&](const std::string& warning) { warn_before_import({warning}, arguments); }});
  const Import::Totals& totals = files.totals();
  const auto finish = [&](std::string_view ending) {
    upload.finish();
    if (totals.lines == 0) return;
    remember_import(folder, totals);
    seal_import_event(folder, kImportedEvent,
                      fmt::format("imported {} from {}{}", counted(totals.lines, "line"), names, ending));
  };
  try {
    files.run();
  } catch (const BadInput& error) {
    finish(", and then stopped at bad input");
    if (totals.lines == 0) throw;
    throw Error("{}; imported the {} before", error.what(), counted(totals.lines, "line"));
  }
  finish("");
  return totals;
}

// Reads the files as an import would, and says what times their lines would get.
Import::Totals preview_files(const ImportPlan& plan, const ImportArguments& arguments) {
  std::uint64_t undated = 0;
  std::optional<Micros> earliest;
  Micros latest = 0;
  const auto add = [&](const Record& record) {
    if (!record.event_time) {
      ++undated;
      return;
    }
    latest = earliest ? std::max(latest, *record.event_time) : *record.event_time;
    earliest = std::min(earliest.value_or(latest), *record.event_time);
  };
  Import files(plan, {add, [&](const std::string& warning) { warn_before_import({warning}, arguments); }});
  files.run();
  for (const PlannedFile& file : plan.files()) fmt::print("{}\n", file.name());
  if (earliest) fmt::print("Times from {} to {}.\n", format_for_people(*earliest), format_for_people(latest));
  if (undated != 0) fmt::print("No time for {}.\n", counted(undated, "line"));
  return files.totals();
}

void run_import(const Target& target, ImportArguments arguments) {
  target.folder.require_log();
  arguments.options.zone = TimeZone::named(arguments.zone);
  const ImportPlan plan(arguments.files, arguments.options, known_imports(target.folder, arguments.options));
  warn_before_import(plan.warnings(), arguments);

  Import::Totals totals;
  if (arguments.dry_run) {
    totals = preview_files(plan, arguments);
  } else {
    with_daemon(target, [&] { totals = seal_files(target.folder, plan, arguments); });
  }
  if (totals.cut != 0) {
    fmt::print(stderr, "ratchetlogctl: {} only the start of {} longer than {} MiB\n",
               arguments.dry_run ? "would store" : "stored", counted(totals.cut, "line"),
               Record::kMaxRaw >> 20);
  }
  const std::string skipped =
      totals.skipped == 0 ? "" : fmt::format(", leaving out {} already imported", totals.skipped);
  fmt::print("{} {}{}.\n", arguments.dry_run ? "Would import" : "Imported", counted(totals.lines, "line"),
             skipped);
}

}  // namespace

void add_import_command(CLI::App& app, Target& target) {
  const auto arguments = std::make_shared<ImportArguments>();
  ImportOptions& options = arguments->options;
  CLI::App& command =
      add_command(app, "import", "Seal the lines of text logs, daemon running or not", target);
  command.add_option("FILE", arguments->files, "Plain, gzip, zstd, xz or bzip2; - is standard input")
      ->type_name("")
      ->required();
  command.add_option("--timezone", arguments->zone, "For times without a zone: UTC, +02:00, Europe/Berlin")
      ->type_name("ZONE")
      ->default_str(arguments->zone);
  command.add_option("--year", options.year, "Of the first time without one (default: by the file's date)")
      ->type_name("YEAR")
      ->check(CLI::Range(1970, 9999).description(""));
  command
      .add_option("--encoding", options.text.encoding,
                  "Convert to UTF-8 from this: cp1251, latin1, shift_jis")
      ->type_name("NAME");
  command.add_flag("--oldest-first", options.oldest_first,
                   "Sort rotated files, whatever order they are given in");
  command.add_flag("--skip-imported", options.skip_imported,
                   "Leave out what an earlier import took from a file");
  command.add_flag("--dry-run", arguments->dry_run,
                   "Show the order, the times and any warnings, and seal nothing");
  command.add_flag("--force", options.text.force,
                   "Import what does not look like text, and never pause to warn");
  command.callback([&target, arguments] { run_import(target, *arguments); });
}

}  // namespace ratchetlog
