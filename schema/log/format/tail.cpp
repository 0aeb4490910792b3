#include "schema/log/format/tail.hpp"

#include <ratchetlog/sign/sha256.hpp>

namespace ratchetlog {

Digest tail_commitment(const Digest& token, Bytes period_secret) {
  return sign::Sha256().update(bytes_of("ratchetlog tail 1\n")).update(token).update(period_secret).finish();
}

Bytes opening_secret(const Digest& commitment, const Digest& token, Bytes candidates) {
  for (; candidates.size() >= kPeriodSecretSize; candidates = candidates.subspan(kPeriodSecretSize)) {
    const Bytes secret = candidates.first(kPeriodSecretSize);
    if (tail_commitment(token, secret) == commitment) return secret;
  }
  return {};
}

}  // namespace ratchetlog
