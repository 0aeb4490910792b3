// The command as it was given, and as it can be given again.
#pragma once

#include <string>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct GivenOption {
  enum class Kind { kFlag, kText, kFile, kTime };

  std::string name;  // Such as "--key".
  Kind kind = Kind::kText;
  std::string value;
};

// One word to a shell. What would not survive being shown and copied is spelt out, in $'...'.
std::string shell_word(std::string_view bytes);

// The command, in pieces to put a line each. Times are as they were read at `now`, in UTC.
std::vector<std::string> repeatable_command(const std::vector<std::string>& stores,
                                            const std::vector<GivenOption>& options, Micros now);

}  // namespace ratchetlog
