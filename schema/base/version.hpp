// Files and messages begin with a title such as "ratchetlog proof 1", whose number is their format.
// docs/compatibility.md says when that goes up.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "schema/base/error.hpp"

namespace ratchetlog {

// Not damage, so whoever mends or replaces damaged files must let it through.
class NewerFormat : public Error {
 public:
  using Error::Error;
};

// If `text` begins with "ratchetlog KIND N" and N is above 1, the words that refuse it.
std::optional<std::string> newer_format_in(std::string_view text, std::string_view kind);

// Throws those words as NewerFormat, after the file's name if one is given.
void refuse_newer_format(std::string_view text, std::string_view kind, const std::string& file = {});

}  // namespace ratchetlog
