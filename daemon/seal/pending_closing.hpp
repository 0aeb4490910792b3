// A period's last one-time key gets a single chance, which a crash must not waste. So the closing seal that
// it is to sign is first saved with the key, with all that its commit needs. From then on the key signs that
// seal and no other, as often as it takes.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include "schema/log/format/seal.hpp"

namespace ratchetlog {

struct PendingClosing {
  Seal seal;
  Digest token{};
  sign::Secret next_secret;  // The next period's, for the tail commitment.
  sign::Secret successor;    // Its secret key file, if the seal names one.

  sign::Secret encode() const;

  // Throws Error.
  static PendingClosing decode(Bytes encoded);
};

}  // namespace ratchetlog
