// Step keys protect a batch as soon as it is sealed. Whoever steals a period's key can sign anything in that
// period, so each seal also names an Ed25519 key, which must sign the next seal and is then erased. The key
// that was named last is "in force".
//
// Closing seals are never pruned, so those of an idle log carry no link, and leave the same key in force.
// Such a seal needs that key's word only while it is the last one. It gets it at no cost in bytes: the token
// and the period secret that open its tail commitment are the two halves of a signature.
#pragma once

#include "schema/log/format/seal.hpp"

namespace ratchetlog {

// A batch's step key is gone at most this long after its seal, on a disk that keeps up.
inline constexpr Micros kStepErasureMargin = 250 * kMillisecond;

// While a key is in force, every seal whose number is a multiple of this has a link.
inline constexpr std::int64_t kSealsPerStepLink = 256;

// Whether the seal may go without a link. The daemon keeps the frontier in the closing seal of each period
// that has records, so only those of empty periods do.
bool may_omit_step_link(const Seal& seal);

// Whether the seal leaves it to earlier ones to say which key is in force after it.
inline bool keeps_step_key(const Seal& seal) {
  return seal.extensions.step.empty() && may_omit_step_link(seal);
}

// What a step key signs: for a link, and for a seal without one. The seal must name its log and its key.
Buffer step_link_message(Seal seal);
Buffer idle_closing_message(Seal seal);

[[nodiscard]] bool is_step_signed(const Seal& seal, const StepPublicKey& key);

// Whether this token and secret are `key`'s signature of a seal that has no link.
[[nodiscard]] bool proves_idle_closing(const Seal& seal, const StepPublicKey& key, const Digest& token,
                                       Bytes period_secret);

}  // namespace ratchetlog
