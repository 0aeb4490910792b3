#include "schema/filter/words.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "schema/base/error.hpp"
#include "schema/base/unicode.hpp"
#include "schema/filter/byte_lanes.hpp"
#include "schema/filter/fields.hpp"

namespace ratchetlog {
namespace {

// kLone is a character that is a token by itself.
enum class CharacterKind : std::uint8_t { kMark, kDigit, kLetter, kLone, kNotAscii };

constexpr std::array<CharacterKind, 256> kKindOfByte = [] {
  std::array<CharacterKind, 256> kinds{};
  for (std::size_t c = 0; c < kinds.size(); ++c) {
    if (c >= '0' && c <= '9') kinds[c] = CharacterKind::kDigit;
    if ((c >= 'a' && c <= 'z') || c == '_') kinds[c] = CharacterKind::kLetter;
    if (c >= 0x80) kinds[c] = CharacterKind::kNotAscii;
  }
  return kinds;
}();

CharacterKind kind_of_byte(char byte) { return kKindOfByte[static_cast<std::uint8_t>(byte)]; }

// By Unicode's blocks, which stay put, so that an index does not depend on the C library's release.
CharacterKind kind_of_code(char32_t code) {
  struct Block {
    char32_t last;
    CharacterKind kind;
  };
  using enum CharacterKind;
  static constexpr std::array<Block, 26> kBlocks{{
      {0xbf, kMark},     {0xd6, kLetter},   {0xd7, kMark},    {0xf6, kLetter},   {0xf7, kMark},
      {0x60b, kLetter},  {0x61f, kMark},    {0x963, kLetter}, {0x965, kMark},    {0xdff, kLetter},
      {0xeff, kLone},    {0x1fff, kLetter}, {0x2bff, kMark},  {0x2dff, kLetter}, {0x303f, kMark},
      {0x9fff, kLone},   {0xabff, kLetter}, {0xd7ff, kLone},  {0xf8ff, kMark},   {0xfaff, kLone},
      {0xfdff, kLetter}, {0xff0f, kMark},   {0xffdf, kLone},  {0xffff, kMark},   {0x1efff, kLetter},
      {0x10ffff, kLone},
  }};
  return std::ranges::lower_bound(kBlocks, code, {}, &Block::last)->kind;
}

struct KindAndSize {
  CharacterKind kind;
  std::size_t size;
};

inline KindAndSize character_at(std::string_view text, std::size_t place) {
  const CharacterKind kind = kind_of_byte(text[place]);
  if (kind != CharacterKind::kNotAscii) return {kind, 1};
  const CodePoint point = first_code_point(text.substr(place));
  return {kind_of_code(point.code), point.size};
}

bool is_in_run(CharacterKind kind) { return kind == CharacterKind::kDigit || kind == CharacterKind::kLetter; }

bool starts_with_run(std::string_view text) { return !text.empty() && is_in_run(character_at(text, 0).kind); }

bool ends_with_run(std::string_view text) {
  if (text.empty()) return false;
  std::size_t start = text.size() - 1;
  while (start > 0 && (text[start] & 0xc0) == 0x80) --start;
  return starts_with_run(text.substr(start));
}

// Moves `place` past a run of letters and digits, and says whether it was a number.
inline bool pass_run(std::string_view text, std::size_t& place) {
  const std::size_t start = place;
  while (place < text.size() && kind_of_byte(text[place]) == CharacterKind::kDigit) ++place;
  const std::size_t after_digits = place;
  while (place < text.size()) {
    const KindAndSize next = character_at(text, place);
    if (!is_in_run(next.kind)) break;
    place += next.size;
  }
  return place == after_digits && place != start;
}

// The first token from `place` on, which moves past it. Empty at the end.
inline std::string_view next_token(std::string_view text, std::size_t& place) {
  while (place < text.size()) {
    const std::size_t start = place;
    const KindAndSize first = character_at(text, place);
    if (!is_in_run(first.kind)) {
      place += first.size;
      if (first.kind == CharacterKind::kMark) continue;
    } else if (pass_run(text, place)) {
      for (int numbers = 1; numbers < 4 && place < text.size() && text[place] == '.'; ++numbers) {
        std::size_t end = place + 1;
        if (!pass_run(text, end)) break;
        place = end;
      }
    }
    return {text.data() + start, place - start};
  }
  return text.substr(text.size());
}

// The first 64 bytes of a folded text, with a bit for each.
struct TokenWindow {
  static constexpr std::size_t kSize = 64;

  explicit TokenWindow(std::string_view text) {
    std::array<char, kSize + 1> padded{};
    const char* bytes = text.size() >= padded.size() ? text.data() : padded.data();
    if (bytes == padded.data()) text.copy(padded.data(), text.size());
    for (std::size_t place = 0; place < kSize; place += sizeof(ByteLanes)) {
      const ByteLanes lanes = lanes_at(bytes + place);
      const LaneFlags is_before_digit = lanes_between(lanes_at(bytes + place + 1), '0', '9');
      in_run |= bits_of(lanes_between(lanes, 'a', 'z') | lanes_between(lanes, '0', '9') | (lanes == '_'))
                << place;
      needs_care |= bits_of((lanes >= 0x80) | ((lanes == '.') & is_before_digit)) << place;
    }
  }

  std::uint64_t in_run = 0;      // Letters and digits of ASCII.
  std::uint64_t needs_care = 0;  // What is not ASCII, and dots that may join numbers.
};

// Whether all that is searched in a record is in these bytes as they stand: no letter beyond ASCII to fold,
// no escape to undo and no colour to drop. Requires at least one vector of them.
bool is_plain_ascii(std::string_view text) {
  const auto others_at = [&](std::size_t place) {
    const ByteLanes lanes = lanes_at(text.data() + place);
    return (lanes >= 0x80) | (lanes == '\\') | (lanes == '\033');
  };
  const std::size_t last = text.size() - sizeof(ByteLanes);
  LaneFlags others = others_at(last);
  for (std::size_t place = 0; place < last; place += sizeof(ByteLanes)) others |= others_at(place);
  return !is_any_set(others);
}

// False only if nothing that is taken from those bytes can have the folded word.
bool may_yield(std::string_view bytes, std::string_view word) {
  if (bytes.empty()) return false;
  if (bytes.size() < word.size() - 1 + sizeof(ByteLanes) || !is_plain_ascii(bytes)) return true;
  constexpr std::uint8_t kCaseBit = 0x20;
  const auto is_alike = [](char one, char other) { return (one | kCaseBit) == (other | kCaseBit); };
  const std::size_t last = bytes.size() - (word.size() - 1) - sizeof(ByteLanes);
  for (std::size_t place = 0;; place = std::min(place + sizeof(ByteLanes), last)) {
    const auto agrees_at = [&](std::size_t offset) {
      return (lanes_at(bytes.data() + place + offset) | kCaseBit) ==
             static_cast<std::uint8_t>(word[offset] | kCaseBit);
    };
    const LaneFlags starts = agrees_at(0) & agrees_at(word.size() / 2) & agrees_at(word.size() - 1);
    for (std::uint64_t left = is_any_set(starts) ? bits_of(starts) : 0; left != 0; left &= left - 1) {
      const std::size_t start = place + static_cast<std::size_t>(std::countr_zero(left));
      if (std::ranges::equal(bytes.substr(start, word.size()), word, is_alike)) return true;
    }
    if (place == last) return false;
  }
}

// Says whether places lie inside a token. They must be asked for in rising order.
class TokenCursor {
 public:
  explicit TokenCursor(std::string_view text) : text_(text) {}

  bool is_inside_token(std::size_t place) {
    while (end_ <= place && end_ < text_.size())
      start_ = static_cast<std::size_t>(next_token(text_, end_).data() - text_.data());
    return start_ < place && place < end_;
  }

 private:
  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

bool is_ipv6_text(const std::string& text) {
  in6_addr address{};
  return inet_pton(AF_INET6, text.c_str(), &address) == 1;
}

// Whether `after` has a further group of the address. What cannot be one, as in :51234, is a port or a
// remark.
bool continues_ipv6(const std::string& address, std::string_view after) {
  if (!after.starts_with(':')) return false;
  std::size_t end = 1;
  pass_run(after, end);
  return end > 1 && is_ipv6_text(address + std::string(after.substr(0, end)));
}

}  // namespace

std::optional<std::string> without_colours(std::string_view text) {
  constexpr std::string_view kOpening = "\033[";
  std::size_t start = text.find(kOpening);
  if (start == std::string_view::npos) return std::nullopt;
  std::string plain;
  for (; start != std::string_view::npos; start = text.find(kOpening)) {
    plain += text.substr(0, start);
    const std::size_t end = text.find_first_not_of("0123456789;:", start + kOpening.size());
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  plain += text;
  return plain;
}

// An index spends much of its time here, so plain tokens are read off the bits of a window.
void append_tokens(std::vector<std::string_view>& tokens, std::string_view text) {
  const auto lowest = [](std::uint64_t bits) { return static_cast<std::size_t>(std::countr_zero(bits)); };
  for (std::size_t place = 0; place < text.size();) {
    const TokenWindow window(text.substr(place));
    const std::size_t stop = std::min(lowest(window.needs_care), TokenWindow::kSize - 1);
    std::uint64_t starts = window.in_run & ~(window.in_run << 1);
    std::uint64_t ends = ~window.in_run & window.in_run << 1 & ((std::uint64_t{1} << stop) - 1);
    for (; ends != 0; ends &= ends - 1, starts &= starts - 1)
      tokens.emplace_back(text.data() + place + lowest(starts), lowest(ends) - lowest(starts));

    const std::size_t passed = std::min(lowest(starts), stop);
    place += passed;
    if (window.needs_care == 0 && passed > 0) continue;
    if (const std::string_view token = next_token(text, place); !token.empty()) tokens.push_back(token);
  }
}

std::vector<std::string> tokens_of(std::string_view text) {
  const std::string lowered = folded(text);
  std::vector<std::string_view> tokens;
  append_tokens(tokens, lowered);
  return {tokens.begin(), tokens.end()};
}

Word::Word(std::string_view text) : folded_(folded(text)), is_ipv6_(is_ipv6_text(folded_)) {
  if (folded_.empty()) throw Error("the word is empty");
  if (folded_.find_first_of("/@") != std::string::npos) {
    if (starts_with_run(folded_)) joiners_before_ = ".-";
    if (ends_with_run(folded_)) joiners_after_ = ".-";
  }
}

// tcpdump writes a port as in 2001:db8::1.443, where it makes one token with a last group that is a number.
std::vector<std::string> Word::tokens() const {
  std::vector<std::string> tokens = tokens_of(folded_);
  if (is_ipv6_ && !tokens.empty() && tokens.back().find_first_not_of("0123456789") == std::string::npos)
    tokens.pop_back();
  return tokens;
}

// /etc/passwd is whole in neither /old/etc/passwd nor /etc/passwd.bak.
bool Word::stands_alone(std::string_view before, std::string_view after) const {
  if (folded_.starts_with('/') && ends_with_run(before)) return false;
  if (folded_.starts_with("::") && ends_with_run(before)) return false;
  if (is_ipv6_) return !continues_ipv6(folded_, after);
  const bool is_joined_before = !before.empty() &&
                                joiners_before_.find(before.back()) != std::string_view::npos &&
                                ends_with_run(before.substr(0, before.size() - 1));
  const bool is_joined_after = !after.empty() &&
                               joiners_after_.find(after.front()) != std::string_view::npos &&
                               starts_with_run(after.substr(1));
  return !is_joined_before && !is_joined_after;
}

bool Word::is_in(std::string_view text) const {
  if (is_written_in(text)) return true;
  const std::optional<std::string> plain = without_colours(text);
  return plain && is_written_in(*plain);
}

bool Word::is_written_in(std::string_view text) const {
  thread_local std::string buffer;
  buffer.clear();
  append_folded(buffer, text);
  const std::string_view lowered = buffer;
  TokenCursor starts(lowered);
  TokenCursor ends(lowered);
  for (std::size_t start = 0; start + folded_.size() <= lowered.size(); ++start) {
    const void* found =
        memmem(lowered.data() + start, lowered.size() - start, folded_.data(), folded_.size());
    if (found == nullptr) break;
    start = static_cast<std::size_t>(static_cast<const char*>(found) - lowered.data());
    const std::size_t end = start + folded_.size();
    const bool ends_at_port = is_ipv6_ && lowered.substr(end).starts_with('.');
    if (!starts.is_inside_token(start) && (ends_at_port || !ends.is_inside_token(end)) &&
        stands_alone(lowered.substr(0, start), lowered.substr(end))) {
      return true;
    }
  }
  return false;
}

bool Word::is_in(const Record& record) const {
  // Most records are passed over without taking them apart. Those of auditd have words in hex.
  if (!may_yield(record.raw, folded_) && !may_yield(record.sd, folded_) && !is_audit_record(record))
    return false;
  bool is_found = false;
  for_each_searchable_text(record, [&](std::string_view text) { is_found = is_found || is_in(text); });
  return is_found;
}

}  // namespace ratchetlog
