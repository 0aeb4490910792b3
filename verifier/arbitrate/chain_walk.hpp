// Follows a device's chain of one-time keys up to the request in dispute. A pure function of the history.
//
// Only the holder of key i can name key i+1, so an unbroken chain from the enrolment is proof. Where
// requests are gone, the chain picks up again at the key that the server sealed next, which is its word only.
#pragma once

#include "verifier/arbitrate/device_history.hpp"

namespace ratchetlog {

// Why a key should be the device's, or why it is not.
struct ChainBasis {
  enum class Kind { kBroken, kServersWord, kSealedEnrolment, kAuthority };  // Weakest first.

  Kind kind = Kind::kBroken;
  std::uint64_t since = 0;              // The counter at which the unbroken part starts.
  Sealed at;                            // The record that it rests on.
  std::string flaw;                     // If it is broken.
  std::optional<std::uint64_t> reused;  // A counter on the way whose key signed two requests.
  std::string doubt;                    // Why the server's word will not do here.
};

// Requires that the history holds `disputed`.
ChainBasis walk_chain(const DeviceHistory& history, const DeviceRequest& disputed, bool authority_knows_id);

}  // namespace ratchetlog
