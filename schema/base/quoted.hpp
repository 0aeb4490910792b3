// People put quotes around a secret in a file that takes none. Read as they are, those would only show as a
// refusal at the other end.
#pragma once

#include <string_view>

namespace ratchetlog {

inline bool is_in_quotes(std::string_view value) {
  return value.size() >= 2 && value.front() == value.back() &&
         (value.front() == '"' || value.front() == '\'');
}

}  // namespace ratchetlog
