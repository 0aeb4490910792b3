// A checkpoint: a C2SP signed note of the log's name, size and root. Its forward-secure signature line
// carries a whole seal, so making one takes no key.
#pragma once

#include <filesystem>
#include <string>

#include "schema/log/format/seal.hpp"

namespace ratchetlog {

struct Checkpoint {
  std::string name;
  Seal seal;
  Buffer signature;

  std::string text() const;

  // Both check that the note agrees with its seal, but not the signature. They pass over other
  // parties' signature lines, and throw Error. `load` names the file.
  static Checkpoint parse(std::string_view text);
  static Checkpoint load(const std::filesystem::path& path);
};

}  // namespace ratchetlog
