// A *walk* is one pass over the seals of all the stores, from first to last, and over the records that a
// scope asks for. It runs every check of this folder. It *leaps* when it passes over seals that authentic
// ones on either side show to be outside the scope, or that an earlier check has seen.
#pragma once

#include "verifier/rules/pinned_store.hpp"
#include "verifier/rules/trust/anchors.hpp"
#include "verifier/rules/workers.hpp"

namespace ratchetlog {

// What a walk works on, and adds to.
struct VerifyContext {
  const Request& request;
  const sign::Registry& registry;
  std::vector<PinnedStore*> pinned_stores;
  std::vector<LogKeyPtr> keys;  // Of this log.
  TrustedPeriods trusted;
  Report report;
  Anchors anchors;
  bool has_walked_every_seal = false;       // And found nothing.
  bool has_broken_chain = false;            // So no earlier check is a reason to leap.
  std::int64_t misused_from = kMaxOrdinal;  // As the last walk ended.
  Workers workers{request.jobs};
};

void walk(VerifyContext& context, const Scope& scope, const EntrySink& sink, const SealSink& seal_sink,
          const RecordPredicate& predicate);

}  // namespace ratchetlog
