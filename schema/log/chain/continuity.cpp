#include "schema/log/chain/continuity.hpp"

namespace ratchetlog {

Link link_between(const ChainPosition& expected, const Seal& seal, const PublicKeyFile& signer) {
  if (seal.period < expected.period || seal.first_seq < expected.seq) return Link::kGoesBack;

  const std::int64_t absent = seal.number - expected.number;
  const bool linked = absent > 0 || seal.previous == expected.previous;
  if (seal.extensions.discontinuity) {
    // A daemon that found the last seal damaged names none.
    return linked || seal.previous == Digest{} ? Link::kDiscontinuity : Link::kForked;
  }

  // Only a closing seal ends a period, and each absent seal may have been one. A lost key closed nothing,
  // so the fresh key after it may end one period more, at the very seal that its file names.
  const bool follows_lost_key = signer.is_fresh() && seal.period == signer.first_period() &&
                                (absent > 0 || signer.succession->follows == expected.previous);
  if (seal.period - expected.period > absent + (follows_lost_key ? 1 : 0)) return Link::kSkipsPeriods;

  if (absent > 0) return Link::kAfterAbsentSeals;
  if (!linked) return Link::kForked;
  return seal.first_seq == expected.seq ? Link::kUnbroken : Link::kSkipsRecords;
}

}  // namespace ratchetlog
