// Follows the seals from first to last: numbers, periods, links, deadlines and the tree.
#pragma once

#include "schema/log/chain/continuity.hpp"
#include "verifier/rules/prune_check.hpp"

namespace ratchetlog {

class ChainCheck {
 public:
  // Ordinary seals of the periods that `prunes` claims may be absent.
  ChainCheck(const Request& request, const PruneCheck& prunes, Report& report);

  // The next seal to be admitted is this one, and of those before it only that much is known.
  void leap_to(const Seal& seal, std::int64_t misused_from);
  std::int64_t misused_from() const { return misused_from_; }

  // Reports what is wrong with the group's copies and its place in the chain. False if it is no part of the
  // log.
  [[nodiscard]] bool admit(const SealGroup& group);

  // Completes an admitted seal. `batch` is its part of the tree, if that could be rebuilt.
  void grow_tree(const SealGroup& group, const std::optional<merkle::Range>& batch);

  // Reports the seals that were rejected at the very end, where the stores' records go up to `last_seq`.
  void finish(std::optional<std::int64_t> last_seq);

  // The records just before the last admitted seal, or the end, whose seals were reported as absent or bad.
  std::optional<RowSpan> explained_gap() const { return explained_gap_; }

  // Whether this period's key, or one that leads to it, has signed what no honest signer would.
  bool key_was_misused(std::int64_t period) const { return period >= misused_from_; }

  // How often that was found.
  std::int64_t misuses() const { return misuses_; }

  void note_misuse(const Seal& seal) {
    misused_from_ = std::min(misused_from_, seal.period);
    ++misuses_;
  }
  void report_misuse(Fault fault, std::string why, const Seal& seal);

 private:
  struct Rejected {
    Fault fault;
    std::string why;
    RowSpan numbers;
    std::int64_t count;
  };

  void reject(std::int64_t number, Fault fault, std::string why);
  void return_from_skip(const Seal& seal);
  void reject_forgery(const SealCopy& copy);
  void check_other_copies(const SealGroup& group);
  void check_link(const SealGroup& group, Link link);
  void report_gap(std::optional<RowSpan> numbers, std::optional<RowSpan> records);
  void check_frontiers(const SealGroup& group);
  void advance(const SealGroup& group);

  const Request& request_;
  const PruneCheck& prunes_;
  Report& report_;
  ChainPosition position_;
  std::optional<merkle::Range> tree_ = merkle::Range();
  std::optional<std::int64_t> last_period_;
  bool deadline_is_known_ = true;
  std::int64_t misused_from_ = kMaxOrdinal;
  std::int64_t misuses_ = 0;
  std::optional<ChainPosition> before_skip_;
  int key_lookups_left_ = 16;  // They only improve a message, and a doctored row makes them slow.
  std::optional<Rejected> rejected_;
  std::optional<RowSpan> explained_gap_;
};

}  // namespace ratchetlog
