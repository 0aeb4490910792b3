// Pieces of text that several formats need.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "schema/log/format/record.hpp"

namespace ratchetlog::forward {

// The host that the record names, or else the address that it came from, or else the log's name.
std::string_view origin_of(const Record& record, std::string_view log_name);

std::string_view severity_name(const Record& record);

// At most `size` bytes, without half a character at the end.
std::string_view cut_text(std::string_view text, std::size_t size);

// `text` itself if it is UTF-8; otherwise a copy in `spare`, with U+FFFD for each stray byte.
std::string_view as_valid_utf8(std::string_view text, std::string& spare);

// Writes what format_instant() does, but works out the date only when the second changes.
class InstantWriter {
 public:
  void append(std::string& out, Micros instant);

 private:
  std::optional<Micros> second_;
  std::string text_;
};

}  // namespace ratchetlog::forward
