#include "daemon/ctl/import_command.hpp"

#include "daemon/control/client.hpp"
#include "daemon/import/import.hpp"
#include "schema/text/plural.hpp"

namespace ratchetlog {

void run_import(const Target& target, const ImportArguments& arguments) {
  target.folder.require_log();
  Import files(arguments.files,
               {.zone = TimeZone::named(arguments.zone), .year = arguments.year, .force = arguments.force});
  const Import::Totals& totals = files.totals();

  with_daemon(target, [&] {
    RecordUpload upload(target.folder);
    try {
      files.run([&](const Record& record) { upload.add(record); });
    } catch (const BadInput& error) {
      upload.finish();
      if (totals.lines == 0) throw;
      throw Error("{}; imported the {} before", error.what(), counted(totals.lines, "line"));
    }
    upload.finish();
  });

  if (totals.cut != 0) {
    fmt::print(stderr, "ratchetlogctl: stored only the start of {} longer than {} MiB\n",
               counted(totals.cut, "line"), Record::kMaxRaw >> 20);
  }
  fmt::print("Imported {}.\n", counted(totals.lines, "line"));
}

}  // namespace ratchetlog
