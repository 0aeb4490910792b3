// Bytes as a file that survives mail and editors: the line "ratchetlog KIND 1", and then base64 in short
// lines.
#pragma once

#include <string>

#include "schema/format/bytes.hpp"

namespace ratchetlog {

std::string armoured(std::string_view kind, Bytes content);

struct Armoured {
  bool has_title = false;
  std::optional<Buffer> content;  // Nothing if it is damaged.
};

// Takes the text as people save it. Throws NewerFormat.
Armoured read_armoured(std::string_view kind, std::string_view saved);

}  // namespace ratchetlog
