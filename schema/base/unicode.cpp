#include "schema/base/unicode.hpp"

#include <array>
#include <bit>
#include <clocale>
#include <cstdint>
#include <cstring>
#include <cwctype>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

constexpr std::uint64_t kEachByte = 0x0101010101010101;
constexpr std::uint64_t kHighBits = 0x80 * kEachByte;

// The user's own locale must not change an answer.
locale_t unicode_locale() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (locale == nullptr) throw Error("the locale C.UTF-8, which gives the case of letters, is not installed");
  return locale;
}

std::uint64_t eight_bytes_at(const char* place) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, place, sizeof bytes);
  return bytes;
}

std::size_t ascii_prefix_size(std::string_view text) {
  std::size_t size = 0;
  while (size + 8 <= text.size() && (eight_bytes_at(text.data() + size) & kHighBits) == 0) size += 8;
  while (size < text.size() && static_cast<std::uint8_t>(text[size]) < 0x80) ++size;
  return size;
}

void append_lowered_ascii(std::string& out, std::string_view ascii) {
  const std::size_t start = out.size();
  out += ascii;
  char* place = out.data() + start;
  char* const end = place + ascii.size();
  for (; end - place >= 8; place += 8) {
    std::uint64_t bytes = eight_bytes_at(place);
    // The first sum sets a byte's high bit from 'A' on, and the second after 'Z'.
    bytes |= ((bytes + (0x80 - 'A') * kEachByte) & ~(bytes + (0x7f - 'Z') * kEachByte) & kHighBits) >> 2;
    std::memcpy(place, &bytes, sizeof bytes);
  }
  for (; place != end; ++place) {
    if (*place >= 'A' && *place <= 'Z') *place = static_cast<char>(*place | 0x20);
  }
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  const CodePoint single{lead, 1};
  if (size < 2 || size > 4 || size > text.size()) return single;

  char32_t code = lead & (0x7fU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return single;
    code = code << 6 | (static_cast<std::uint8_t>(next) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> kLeastOfSize{0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeastOfSize[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return single;
  return {code, size};
}

void append_utf8(std::string& out, char32_t code) {
  const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(kLeads[more] | code >> 6 * more);
  for (unsigned left = more; left > 0; --left)
    out += static_cast<char>(0x80 | (code >> 6 * (left - 1) & 0x3f));
}

bool is_utf8(std::string_view text) {
  while (true) {
    text.remove_prefix(ascii_prefix_size(text));
    if (text.empty()) return true;
    const CodePoint next = first_code_point(text);
    if (next.is_stray_byte()) return false;
    text.remove_prefix(next.size);
  }
}

void append_folded(std::string& out, std::string_view text) {
  while (true) {
    const std::size_t plain = ascii_prefix_size(text);
    append_lowered_ascii(out, text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) return;
    const CodePoint next = first_code_point(text);
    // By way of the capital, since some have two small letters, as sigma has.
    append_utf8(out, towlower_l(towupper_l(next.code, unicode_locale()), unicode_locale()));
    text.remove_prefix(next.size);
  }
}

std::string folded(std::string_view text) {
  std::string out;
  append_folded(out, text);
  return out;
}

}  // namespace ratchetlog
