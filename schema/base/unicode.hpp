// Reading a sender's bytes as characters. A byte that is not part of valid UTF-8 is read as Latin-1, so that
// it hides nothing from a search.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ratchetlog {

struct CodePoint {
  char32_t code;
  std::size_t size;  // In bytes.

  bool is_stray_byte() const { return size == 1 && code >= 0x80; }
};

// Requires that `text` is not empty.
CodePoint first_code_point(std::string_view text);

void append_utf8(std::string& out, char32_t code);

bool is_utf8(std::string_view text);

// Appends valid UTF-8 in which letters that differ only in case are the same.
void append_folded(std::string& out, std::string_view text);
std::string folded(std::string_view text);

}  // namespace ratchetlog
