// `ratchetlogctl import`.
#include "daemon/input/file/import.hpp"
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/control/client.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "schema/log/format/events.hpp"

namespace ratchetlog {
namespace {

struct ImportArguments {
  std::vector<std::string> files;
  std::string zone = "local";
  std::optional<int> year;
  bool force = false;
};

// Short enough for one request.
std::string names_for_event(const std::vector<std::string>& files) {
  constexpr std::size_t kLongest = 2000;
  std::string names;
  std::size_t listed = 0;
  for (; listed < files.size() && names.size() < kLongest; ++listed) {
    const std::string name = files[listed] == "-" ? "standard input" : printable(files[listed]);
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

// Returns when every line is sealed and durable.
void run_import(const Target& target, const ImportArguments& arguments) {
  target.folder.require_log();
  Import files(arguments.files,
               {.zone = TimeZone::named(arguments.zone), .year = arguments.year, .force = arguments.force});
  const Import::Totals& totals = files.totals();
  const std::string names = names_for_event(arguments.files);

  with_daemon(target, [&] {
    RecordUpload upload(target.folder);
    const auto finish = [&](std::string_view ending) {
      upload.finish();
      if (totals.lines == 0) return;
      seal_import_event(target.folder, kImportedEvent,
                        fmt::format("imported {} from {}{}", counted(totals.lines, "line"), names, ending));
    };
    try {
      files.run([&](const Record& record) {
        if (totals.lines == 0) seal_import_event(target.folder, kImportStartedEvent, "importing " + names);
        upload.add(record);
      });
    } catch (const BadInput& error) {
      finish(", and then stopped at bad input");
      if (totals.lines == 0) throw;
      throw Error("{}; imported the {} before", error.what(), counted(totals.lines, "line"));
    }
    finish("");
  });

  if (totals.cut != 0) {
    fmt::print(stderr, "ratchetlogctl: stored only the start of {} longer than {} MiB\n",
               counted(totals.cut, "line"), Record::kMaxRaw >> 20);
  }
  fmt::print("Imported {}.\n", counted(totals.lines, "line"));
}

}  // namespace

void add_import_command(CLI::App& app, Target& target) {
  const auto arguments = std::make_shared<ImportArguments>();
  CLI::App& command =
      add_command(app, "import", "Seal the lines of text logs, daemon running or not", target);
  command.add_option("FILE", arguments->files, "Plain, gzip or zstd; - is standard input")
      ->type_name("")
      ->required();
  command.add_option("--timezone", arguments->zone, "For times without a zone: UTC, +02:00, Europe/Berlin")
      ->type_name("ZONE")
      ->default_str(arguments->zone);
  command.add_option("--year", arguments->year, "For times without a year (default: by the file's date)")
      ->type_name("YEAR")
      ->check(CLI::Range(1970, 9999).description(""));
  command.add_flag("--force", arguments->force, "Import a file that does not look like text");
  command.callback([&target, arguments] { run_import(target, *arguments); });
}

}  // namespace ratchetlog
