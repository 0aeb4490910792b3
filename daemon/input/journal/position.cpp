#include "daemon/input/journal/position.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace ratchetlog::input {
namespace {

constexpr std::size_t kMostSkippedRanges = 4;

auto stored_fields(auto& position) {
  return std::array{&position.key,           &position.writer,         &position.flags,
                    &position.file_id,       &position.file_first,     &position.taken,
                    &position.number,        &position.floor,          &position.unreported,
                    &position.last.boot,     &position.last.monotonic, &position.last.realtime,
                    &position.last.checksum, &position.since};
}

void append_hex_word(std::string& text, std::uint64_t number) {
  std::array<char, 17> word{' '};
  text.append(word.data(), std::to_chars(word.data() + 1, word.data() + word.size(), number, 16).ptr);
}

bool take_hex_word(std::string_view& text, std::uint64_t& number) {
  if (!text.starts_with(' ')) return false;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number, 16);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc();
}

}  // namespace

void SeriesPosition::note_skipped(Range range) {
  if (range.first > range.last || std::ranges::count(skipped, range) > 0) return;
  if (skipped.size() >= kMostSkippedRanges) skipped.erase(skipped.begin() + 1);
  skipped.push_back(range);
}

bool SeriesPosition::has_skipped(std::uint64_t wanted) const {
  return std::ranges::any_of(
      skipped, [&](const Range& range) { return range.first <= wanted && wanted <= range.last; });
}

void SeriesPosition::write_to(std::string& text) const {
  for (const std::uint64_t* field : stored_fields(*this)) append_hex_word(text, *field);
  for (const Range& range : skipped) {
    append_hex_word(text, range.first);
    append_hex_word(text, range.last);
  }
}

std::optional<SeriesPosition> SeriesPosition::parse(std::string_view text) {
  SeriesPosition position;
  for (std::uint64_t* field : stored_fields(position)) {
    if (!take_hex_word(text, *field)) return std::nullopt;
  }
  for (Range range{}; take_hex_word(text, range.first) && take_hex_word(text, range.last);)
    position.note_skipped(range);
  return position;
}

}  // namespace ratchetlog::input
