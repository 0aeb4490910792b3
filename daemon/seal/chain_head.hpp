// The growing end of a log, and how to extend it. It uses no clock, file or randomness. A seal is made in
// three steps: the head drafts what it says, complete() adds the proofs that need secrets, and sign() signs
// it.
#pragma once

#include "daemon/seal/prepared_records.hpp"
#include "daemon/seal/signer.hpp"
#include "daemon/seal/step_key.hpp"
#include "schema/log/chain/continuity.hpp"
#include "schema/store/writer.hpp"

namespace ratchetlog {

struct SealDraft;

// What a closing seal announces.
struct ClosingTerms {
  std::optional<Micros> deadline;  // None for a stop.
  std::optional<std::string> discontinuity;
  const PublicKeyFile* successor = nullptr;  // Must outlive the commit.
};

// What opens a seal's tail commitment. The secret is that of the period which is open after the seal.
struct TailOpening {
  Digest token{};
  Bytes period_secret;
};

struct ChainHead {
  // A seal keeps the frontier at least this often, which bounds what a start or a proof has to read.
  static constexpr std::int64_t kSealsPerFrontier = 256;
  static constexpr std::int64_t kRecordsPerFrontier = 1024;

  ChainPosition next;
  merkle::Range tree{0};
  std::int64_t records_since_frontier = 0;
  Bookmarks bookmarks;
  std::optional<std::int64_t> pruned_before;
  std::optional<ArchiveContents> unsealed_archive;  // For the next closing seal.
  std::optional<StepPublicKey> step_key;            // The one in force.

  // The records were prepared for `next.seq`, and move the bookmarks `moved`.
  SealDraft draft_batch(const Signer& signer, Micros now, SealKind kind, PreparedRecords prepared,
                        const Bookmarks& moved) const;
  SealDraft draft_closing(const Signer& signer, Micros now, const ClosingTerms& terms) const;

  // Takes up a closing seal that was completed at this head, and saved. It is ready to be signed.
  SealDraft take_up(const PendingClosing& saved, const PublicKeyFile* successor) const;
};

struct SealDraft {
  Commit commit;
  ChainHead head;  // As it will be once the seal is signed and durable.

  const Seal& seal() const { return commit.seal; }

  // Whether the step key can vouch for it through its tail commitment, without a link.
  bool is_idle_closing(const StepKey& key) const {
    return head.step_key == key.public_key() && may_omit_step_link(seal());
  }

  // `key` signs if it is the one in force, and otherwise begins a new chain. Without it the seal has no link.
  void complete(const TailOpening& opening, const StepKey* key);

  void sign(Signer& signer);
};

}  // namespace ratchetlog
