// One of a mirror's SQLite stores, with its segments. It holds seals of one log that do not contradict each
// other, though some may be missing. A seal that contradicts them shows a fork, and goes into another branch.
#pragma once

#include "daemon/mirror/arrival.hpp"
#include "daemon/mirror/keep/packed_history.hpp"
#include "schema/log/chain/continuity.hpp"
#include "schema/store/mirror/arrival_times.hpp"
#include "schema/store/transactions.hpp"
#include "schema/store/writer.hpp"
#include "schema/wire/addendum.hpp"

namespace ratchetlog::mirror {

// All calls throw Error. What is added is lost unless it is committed.
class Branch {
 public:
  // From worst to best.
  enum class Fit {
    kContradicts,
    kAfterHole,     // Nothing here says whether it belongs.
    kInPackedHole,  // It contradicts nothing, but a segment was written without it.
    kPassed,        // It contradicts nothing, and its place is packed or has expired.
    kAdjoins,
    kHeld,
  };

  // What became of an addendum. From least to most.
  enum class Amended { kNotHere, kRefused, kAlready, kDone };

  explicit Branch(const std::filesystem::path& file) : file_(file), store_(file, nullptr), packed_(file) {}

  // In branch_fitting.cpp.
  Fit fit(const Arrival& arrival);

  // Requires that it fits. `lineage` leads to its key. False if the contents are not what the seal covers.
  [[nodiscard]] bool add(const Arrival& arrival, std::span<const KeyRow> lineage = {});

  void commit();

  // In branch_amending.cpp. An attestation needs a commit, like a seal. A redaction commits by itself.
  Amended attest(const wire::SealAttestations& attested);
  // Only if `keys` allow it. `pinning` is one of them that pins its officer. Throws while a reader keeps the
  // record's text in the files.
  Amended redact(const Redaction& order, const PublicKeyFile& pinning, const KeySuccession& keys);

  // Gives `visit` the store, and then each segment that may have keys which the store lacks.
  void for_each_holder_of_keys(const std::function<void(LogQueries&)>& visit);

  StoreQueries& queries() { return store_.queries(); }

  // Nothing if it is damaged.
  const std::optional<Seal>& newest_seal();
  const std::optional<Seal>& last_closing_seal();

  // Gives up the pages that it has cached.
  void release_memory() { sqlite3_db_release_memory(store_.database().get()); }

 private:
  struct End {
    ChainPosition position;
    Digest key;
  };

  Fit fit_among_neighbours(const Arrival& arrival);
  Fit fit_among_packed(const Arrival& arrival, const PackedHistory::Neighbour& first_in_store);
  std::optional<PackedHistory::Neighbour> as_neighbour(std::optional<SealRow> row);
  std::optional<merkle::Range> frontier_before_first_batch(const Seal& seal);
  Amended redact_in_store(const Redaction& order, const PublicKeyFile& pinning, const KeySuccession& keys);
  Amended redact_in_segment(const Redaction& order, const PublicKeyFile& pinning, const KeySuccession& keys);

  std::filesystem::path file_;
  StoreWriter store_;
  PackedHistory packed_;
  std::optional<ArrivalTimes> arrivals_;
  bool is_known_to_have_records_ = false;
  std::optional<WriteTransaction> transaction_;
  std::optional<Seal> newest_;        // A cache.
  std::optional<Seal> last_closing_;  // Likewise.
  std::optional<End> end_;            // After the seal that was just added, if no other follows it.
};

}  // namespace ratchetlog::mirror
