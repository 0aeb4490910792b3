#include "daemon/input/file/journal_dump.hpp"

#include <cstdint>

#include "daemon/input/file/source.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kLargestDumpedEntry = 32 << 20;

[[noreturn]] void refuse_journal_dump(std::string_view cause) {
  throw BadInput(
      "the journal export {}; to import it as lines, use `(echo; cat FILE) | ratchetlogctl import --force -`",
      cause);
}

}  // namespace

void JournalDump::feed(std::string_view bytes, const OnEntry& on_entry) {
  const bool at_end = bytes.empty();
  held_ += at_end ? "\n" : bytes;
  std::string_view rest = held_;
  while (take_field(rest, on_entry)) {
  }
  if (at_end && !rest.empty()) refuse_journal_dump("is cut short");
  if (at_end) end_entry(on_entry);
  if (entry_size_ + rest.size() > kLargestDumpedEntry) refuse_journal_dump("has an entry over 32 MiB");
  held_.erase(0, held_.size() - rest.size());
}

// NAME=VALUE on a line, or NAME on a line and then a little-endian length, the value and a line feed. An
// empty line ends an entry. False if more bytes are needed.
bool JournalDump::take_field(std::string_view& rest, const OnEntry& on_entry) {
  const std::size_t end = rest.find('\n');
  if (end == std::string_view::npos) return false;
  std::string_view line = rest.substr(0, end);
  // The format never has a CR in a value on a line, so this one is from a copy through Windows.
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string_view name = line.substr(0, line.find('='));
  if (name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string_view::npos) {
    refuse_journal_dump("has a line that is no field");
  }
  std::size_t taken = end + 1;
  if (line.empty()) {
    end_entry(on_entry);
  } else if (name.size() < line.size()) {
    entry_.add(line);
  } else {
    std::uint64_t size = 0;
    if (rest.size() - taken < sizeof size) return false;
    for (unsigned shift = 0; shift < 64; shift += 8)
      size |= std::uint64_t{static_cast<std::uint8_t>(rest[taken++])} << shift;
    if (rest.size() - taken <= size) return false;
    if (rest[taken + size] != '\n') refuse_journal_dump("has a field of the wrong length");
    entry_.add(std::string(name).append("=").append(rest.substr(taken, size)));
    taken += size + 1;
  }
  if (!line.empty()) entry_size_ += taken;
  rest.remove_prefix(taken);
  return true;
}

void JournalDump::end_entry(const OnEntry& on_entry) {
  if (entry_size_ == 0) return;
  on_entry(entry_.record());
  entry_.reset(Record::kMaxRaw);
  entry_size_ = 0;
}

}  // namespace ratchetlog
