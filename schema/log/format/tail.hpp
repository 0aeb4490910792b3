// The tail commitment, which proves where a log ends. Opening a seal's commitment takes its token, and
// the secret of the period that is open after it. Both are overwritten as the log moves on.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include "schema/base/bytes.hpp"

namespace ratchetlog {

inline constexpr std::size_t kPeriodSecretSize = 32;

// The side file has two slots, so that the next secret can be made durable beside the current one.
inline constexpr std::size_t kTailFileSize = 2 * kPeriodSecretSize;

// SHA-256("ratchetlog tail 1\n" || token || secret)
Digest tail_commitment(const Digest& token, Bytes period_secret);

// The one of `candidates`, which are secrets laid end to end, that opens `commitment`; or no bytes.
Bytes opening_secret(const Digest& commitment, const Digest& token, Bytes candidates);

}  // namespace ratchetlog
