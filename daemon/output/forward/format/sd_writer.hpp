// Writes RFC 5424's header fields and structured data, from text that anyone may have chosen.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "schema/log/format/record.hpp"

namespace ratchetlog::forward {

// An ID of one's own needs an enterprise number. This one is set aside for examples, and belongs to nobody.
inline constexpr std::string_view kOwnElement = "ratchetlog@32473";
inline constexpr std::string_view kFieldsElement = "fields@32473";

// One word of visible ASCII, with _ for any other byte; a hyphen if the text is empty.
void append_header_field(std::string& out, std::string_view text, std::size_t most);

// With #012, #015 and #000 for the bytes that end a line.
void append_on_one_line(std::string& out, std::string_view text);

class SdWriter {
 public:
  explicit SdWriter(bool escapes_newlines) : escapes_newlines_(escapes_newlines) {}

  // Appends a space and NAME="VALUE".
  void append_parameter(std::string& out, std::string_view name, std::string_view value);

  // The record's own elements, and its other fields as kFieldsElement. No ID in them begins as kOwnElement
  // does. Stops soon after `room` bytes, and then returns false.
  bool append_fields(std::string& out, const Record& record, std::size_t room);

 private:
  const bool escapes_newlines_;
  std::string spare_;
};

}  // namespace ratchetlog::forward
