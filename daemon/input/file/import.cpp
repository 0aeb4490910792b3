#include "daemon/input/file/import.hpp"

#include <algorithm>

#include "daemon/input/file/input_file.hpp"
#include "daemon/input/file/pipe_start.hpp"
#include "daemon/input/file/text_lines.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog {

void Import::run() {
  ProgressBar progress(plan_.total_bytes());
  for (PlannedFile file : plan_.files()) naming_file_in_errors(file, [&] { import_file(file, progress); });
}

std::unique_ptr<Source> Import::open(PlannedFile& file) {
  auto input = std::make_unique<InputFile>(file.path, [this](std::uint64_t count) {
    bytes_read_ += count;
    now_ = Clock().wall();
  });
  if (file.can_be_read_twice) return input;
  auto start = std::make_unique<PipeStart>(std::move(input));
  if (const auto warning = plan_.examine_pipe(file, start->copy())) sink_.warn(*warning);
  return start;
}

// A file that follows another in a rotation goes on where that one ended.
LineParser& Import::parser_for(const PlannedFile& file) {
  const ImportOptions& options = plan_.options();
  if (!file.follows_in_rotation) parsers_.erase(file.rotated.family);
  const auto [place, is_new] = parsers_.try_emplace(file.rotated.family, options.zone);
  FileFacts facts = file.facts;
  if (options.year) {
    facts.first_year = is_new ? options.year : std::nullopt;
    facts.year_is_stated = true;
  }
  place->second.begin_file(facts);
  return place->second;
}

void Import::import_file(PlannedFile& file, ProgressBar& progress) {
  TextLines lines(open(file), plan_.options().text);
  LineParser& parser = parser_for(file);

  KnownContents expected;
  const bool skips = plan_.options().skip_imported && file.repeat && file.repeat->of.is_whole;
  if (skips) expected.emplace(file.repeat->of.size, file.repeat->of);
  const std::uint64_t to_skip = skips ? file.repeat->lines : 0;
  ContentHasher hasher(expected);
  const auto require_unchanged = [&] {
    if (skips && !hasher.repeat()) throw BadInput("this changed after it was checked; import it again");
  };

  const std::string_view path = file.path;
  const std::string_view peer = path.substr(path.size() - std::min(path.size(), Record::kMaxPeer));
  const auto add = [&](Record& record) {
    hasher.add(record.raw);
    if (hasher.lines() <= to_skip) {
      ++totals_.skipped;
      return;
    }
    require_unchanged();
    record.received_at = now_;
    record.transport = Transport::kFile;
    record.peer = peer;
    sink_.add(record);
    ++totals_.lines;
    if (record.full_length != 0) ++totals_.cut;
  };
  const Framer::OnFrame on_line = [&](const Frame& line) {
    Record record{.raw = line.bytes, .full_length = line.full_length};
    if (lines.journal_entry() != nullptr) {
      record = *lines.journal_entry();
    } else {
      parser.parse(record, file.changed_at.value_or(now_));
    }
    add(record);
  };
  const auto remember = [&] {
    if (hasher.lines() <= to_skip || (skips && !hasher.repeat())) return;
    for (KnownContent& content : hasher.contents(file.name())) totals_.contents.push_back(std::move(content));
  };
  try {
    while (lines.read_some(on_line)) progress.update(bytes_read_, totals_.lines);
    require_unchanged();
  } catch (const BadInput&) {
    remember();
    throw;
  }
  remember();
}

}  // namespace ratchetlog
