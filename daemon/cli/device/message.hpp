// The start of an RFC 5424 message, as logger(1) would write it.
#pragma once

#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog::device {

class Heading {
 public:
  // `priority` is a number, a level, or FACILITY.LEVEL. Throws Error.
  Heading(std::string_view priority, std::string_view tag);

  std::string text(std::string_view host, Micros time) const;

 private:
  int priority_;
  std::string tag_;
};

}  // namespace ratchetlog::device
