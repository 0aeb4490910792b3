// A checkpoint: a C2SP signed note of the log's name, size and root. Its forward-secure signature line
// carries a whole seal, so making one takes no key.
#pragma once

#include <string>

#include "schema/log/format/seal.hpp"

namespace ratchetlog {

struct Checkpoint {
  std::string name;
  Seal seal;
  Buffer signature;

  std::string text() const;

  // Checks that the note agrees with its seal, but not the signature. It passes over other
  // parties' signature lines, and throws Error.
  static Checkpoint parse(std::string_view text);
};

}  // namespace ratchetlog
