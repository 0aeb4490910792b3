#pragma once

#include <span>
#include <string_view>

#include "libsign/registry/arguments.hpp"

namespace ratchetlog::sign {

struct Row {
  std::string_view usage;  // The name, then any arguments. A final "-N" stands for a size in bits.
  SchemePtr (*make)(Arguments&);
  std::string_view example;
  std::string_view summary;
  // Added after release 1.0.0. A plugin may have had this name first, and so can still take it.
  bool is_later = false;
};

std::span<const Row> built_in_rows();

}  // namespace ratchetlog::sign
