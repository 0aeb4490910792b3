#include "daemon/input/file/import.hpp"

#include <algorithm>

#include "daemon/input/file/input_file.hpp"
#include "daemon/input/file/text_lines.hpp"
#include "schema/base/clock.hpp"
#include "schema/cli/progress_bar.hpp"

namespace ratchetlog {
namespace {

template <typename Action>
auto naming_file_in_errors(const std::string& path, Action action) {
  try {
    return action();
  } catch (const BadInput& error) {
    throw BadInput("{}: {}", path == "-" ? "standard input" : path, error.what());
  }
}

}  // namespace

Import::Import(const std::vector<std::string>& paths, ImportOptions options) : options_(std::move(options)) {
  for (const std::string& path : paths) naming_file_in_errors(path, [&] { check(path); });
}

void Import::check(const std::string& path) {
  const struct stat status = examine_input(path);
  File& file = files_.emplace_back(File{path});
  if (!S_ISREG(status.st_mode)) {
    total_bytes_.reset();
    return;
  }
  if (total_bytes_) *total_bytes_ += static_cast<std::uint64_t>(status.st_size);
  // Archives and images often reset the time to 1970 or 1980.
  constexpr std::int64_t kYear1990 = 631'152'000;
  const std::int64_t changed = std::min<std::int64_t>(status.st_mtime, Clock().wall() / kSecond);
  if (changed > kYear1990) file.changed_at = changed * kSecond;
  if (path == "-") return;

  TextLines lines(std::make_unique<InputFile>(path, [](std::uint64_t) {}), options_.force);
  while (lines.was_compressed() && lines.read_some([](const Frame&) {})) {
  }
}

// The parser gives a time without a year the latest one that is at most Dater::kMaxLead after this.
Micros Import::reference_time(const File& file, Micros now) const {
  if (!options_.year) return file.changed_at.value_or(now);
  return to_instant({*options_.year, 12, 31, 23, 59, 59, 999'999}).value() - Dater::kMaxLead;
}

void Import::run(const std::function<void(const Record&)>& add) {
  SyslogParser parser(options_.zone);
  ProgressBar progress(total_bytes_);
  std::uint64_t bytes_read = 0;
  Micros now = 0;
  const auto on_read = [&](std::uint64_t count) {
    bytes_read += count;
    now = Clock().wall();
  };

  for (const File& file : files_) {
    const std::string_view name = file.path;
    Record record{.transport = Transport::kFile,
                  .peer = name.substr(name.size() - std::min(name.size(), Record::kMaxPeer))};
    const Framer::OnFrame on_line = [&](const Frame& line) {
      record.raw = line.bytes;
      record.full_length = line.full_length;
      record.received_at = reference_time(file, now);
      parser.parse(record);
      record.received_at = now;
      add(record);
      ++totals_.lines;
      if (line.full_length != 0) ++totals_.cut;
    };
    naming_file_in_errors(file.path, [&] {
      TextLines lines(std::make_unique<InputFile>(file.path, on_read), options_.force);
      while (lines.read_some(on_line)) progress.update(bytes_read, totals_.lines);
    });
  }
}

}  // namespace ratchetlog
