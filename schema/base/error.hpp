// The exception that the programs throw, and print as one line.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ratchetlog {

// Something could not be done. The text is one line for a person, naming the object and the cause.
// Tampering is never an Error: it is a finding.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace ratchetlog
