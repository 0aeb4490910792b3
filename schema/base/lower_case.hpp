// Lower case for the words of protocols and settings. Only ASCII letters change, whatever the locale.
#pragma once

#include <string>
#include <string_view>

namespace ratchetlog {

inline std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace ratchetlog
