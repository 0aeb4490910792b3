// When one authentic seal may follow another. Signatures alone do not settle that: whoever holds the key
// of a period can sign anything in it and after it.
#pragma once

#include "schema/log/format/public_key.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {

// What the next seal of an unbroken log says. As made, it is the start of a log.
struct ChainPosition {
  std::int64_t number = 0;
  std::int64_t period = 0;
  std::int64_t seq = 0;
  Digest previous{};
  std::int64_t run = 0;
  Micros time = 0;

  static ChainPosition after(const Seal& seal, const Digest& hash) {
    return {seal.number + 1, seal.next_period(), seal.end_seq(), hash, seal.run, seal.sealed_at};
  }

  // Whether `seal` may go on with the run of the seal before it.
  bool continues_run(const Seal& seal) const {
    return seal.is_timely() && seal.sealed_at >= time && !seal.extensions.discontinuity;
  }
};

enum class Link {
  kUnbroken,
  kAfterAbsentSeals,
  kDiscontinuity,  // The daemon itself says that it could not carry on from the store's end.

  // No honest signer makes these, so each proves that a key was misused.
  kGoesBack,  // To a period that is closed, or to records that are sealed.
  kSkipsPeriods,
  kSkipsRecords,
  kForked,
};

// Whether a daemon could have made this link between two seals that are next to each other.
inline bool is_honest(Link link) { return link == Link::kUnbroken || link == Link::kDiscontinuity; }

// Requires a seal that `signer` authenticated, with a number of at least expected.number.
Link link_between(const ChainPosition& expected, const Seal& seal, const PublicKeyFile& signer);

}  // namespace ratchetlog
