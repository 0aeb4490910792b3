// The growing end of a log, and how to extend it. No clock, file or randomness: a caller extends a copy,
// and keeps the copy once its commit is durable.
#pragma once

#include "daemon/seal/prepared_records.hpp"
#include "daemon/seal/signer.hpp"
#include "schema/log/chain/continuity.hpp"
#include "schema/store/writer.hpp"

namespace ratchetlog {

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

  // Each starts the next seal. The records were prepared for `next.seq`, and move the bookmarks `moved`.
  Commit begin_batch(SealKind kind, PreparedRecords prepared, const Bookmarks& moved);
  Commit begin_closing(std::optional<Micros> deadline);

  // Fills in the rest of its body. `period_secret` is that of the period which is open after the seal.
  void complete(Seal& seal, Micros now, const Digest& token, Bytes period_secret) const;

  // Completes it, signs it and moves past it.
  void finish(Commit& commit, Micros now, const Digest& token, Bytes period_secret, Signer& signer);

 private:
  Commit begin(SealKind kind, std::int64_t count);
};

}  // namespace ratchetlog
