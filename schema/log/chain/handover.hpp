// The closing seal in which one key names the next. It is kept beside the next key, so that a slice or a
// proof can lead from the first key to its own without the rest of the log.
#pragma once

#include "schema/log/chain/key_succession.hpp"

namespace ratchetlog {

// A key that a log has used. It is also a row of the table `keys`.
struct KeyRow {
  PublicKeyFile file;
  Buffer handover;  // The closing seal that names this key; empty for a first or a fresh one.
};

Buffer encode_handover(const Seal& closing, Bytes signature);

// Has `keys` follow the handover, if a key that counts signed it. Ask in the order of the periods.
[[nodiscard]] bool follow_handover(KeySuccession& keys, const KeyRow& row);

}  // namespace ratchetlog
