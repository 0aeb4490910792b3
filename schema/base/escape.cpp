#include "schema/base/escape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "schema/base/unicode.hpp"

namespace ratchetlog {
namespace {

struct Character {
  std::string_view bytes;
  std::uint32_t code;  // The stray byte itself, if not valid.
  bool valid;
};

Character first_character(std::string_view text) {
  const CodePoint first = first_code_point(text);
  return {text.substr(0, first.size), first.code, !first.is_stray_byte()};
}

// C0 and C1 controls, line separators, spaces of no width, and the marks that reorder what follows them.
bool steers_display(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200b || code == 0x200e ||
         code == 0x200f || code == 0xfeff || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2060 && code <= 0x2069);
}

// Copies plain ASCII in runs, and hands every other character to `append_special`.
template <typename AppendSpecial>
void append_characters(std::string& out, std::string_view text, AppendSpecial append_special) {
  const auto is_plain = [](char each) { return each >= ' ' && each <= '~' && each != '"' && each != '\\'; };
  while (!text.empty()) {
    const auto run = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    out.append(text.substr(0, run));
    text.remove_prefix(run);
    if (text.empty()) return;
    const Character special = first_character(text);
    append_special(special);
    text.remove_prefix(special.bytes.size());
  }
}

void append_json_character(std::string& out, const Character& each) {
  if (!each.valid) {
    out += "\\ufffd";
  } else if (steers_display(each.code)) {
    out += fmt::format("\\u{:04x}", each.code);
  } else {
    out += each.bytes;
  }
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string out;
  append_characters(out, bytes, [&](const Character& each) {
    if (each.valid && (each.code == '\t' || !steers_display(each.code))) {
      out += each.bytes;
    } else if (each.code == '\n') {
      out += "\\n";
    } else if (each.code == '\r') {
      out += "\\r";
    } else if (each.bytes.size() == 1) {
      out += fmt::format("\\x{:02x}", each.code);
    } else {
      out += fmt::format("\\u{:04x}", each.code);
    }
  });
  return out;
}

void append_json_string(std::string& out, std::string_view bytes) {
  out += '"';
  append_characters(out, bytes, [&](const Character& each) {
    if (each.code == '"' || each.code == '\\') out += '\\';
    append_json_character(out, each);
  });
  out += '"';
}

void append_json_text(std::string& out, std::string_view json) {
  append_characters(out, json, [&](const Character& each) {
    // In valid JSON, a raw control character can only be white space between values.
    if (each.code >= ' ') append_json_character(out, each);
  });
}

}  // namespace ratchetlog
