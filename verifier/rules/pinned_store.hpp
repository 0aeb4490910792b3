// One store or segment that is being checked. A live store keeps growing, so the check is pinned to where it
// ended when it was opened.
#pragma once

#include "schema/source/log_source.hpp"
#include "verifier/rules/report.hpp"
#include "verifier/rules/request.hpp"

namespace ratchetlog {

class PinnedStore {
 public:
  // Reports what is wrong with the file as a whole. `one_of_many` makes findings name it.
  PinnedStore(std::unique_ptr<LogSource> source, bool one_of_many, Findings& findings);

  bool readable() const { return readable_; }
  LogSource& source() { return *source_; }
  const StoreEnd& end() const { return end_; }  // A segment's last seal lacks its signature and bookmarks.
  Layout layout() const { return end_.layout; }
  bool may_grow() const { return layout() != Layout::kSegment; }
  const std::string& name() const { return name_; }

  // Whether it is a daemon's store or a snapshot, and so says that the log ended where it does. An export, an
  // archive and a mirror say no such thing.
  bool claims_end() const { return is_daemons_store_ || end_.tail.has_value(); }

  // Such a store has the log's beginning too, unless it was begun in place of one that was damaged.
  bool claims_beginning() const { return claims_end() && !follows_damaged_store_; }

  // Whether it lies among the segments of a mirror's store, whose last seal then speaks for it too.
  bool is_packed_by_mirror() const;

  // Whether it ends with this seal, and holds what opens that seal's tail commitment.
  bool opens_tail_of(const Seal& seal) const;

  // What its last seal claims, which is unproven until the walk gets there.
  std::int64_t pruned_before() const;

  // Each moves the pin to where a live store ends now: if that has changed, or if it has been pruned since.
  bool follow_end();
  void follow_prune();

  void report(Finding finding);

  // The log that the store claims to be of, and whether `key` signed its first or last seal.
  std::optional<PublicKeyFile> claimed_key(std::int64_t period);
  bool has_seal_signed_by(LogKey& key);

 private:
  std::optional<SealRow> newest_seal_now();

  std::unique_ptr<LogSource> source_;
  std::string name_;
  bool one_of_many_;
  Findings& findings_;
  bool readable_;
  bool is_daemons_store_;
  bool follows_damaged_store_ = false;
  StoreEnd end_;
};

}  // namespace ratchetlog
