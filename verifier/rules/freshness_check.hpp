// A complete log can still be an old copy, or one branch of a fork. Only outside knowledge shows that:
// checkpoints, a time that the log must reach, and fresh keys, each of which names a seal.
#pragma once

#include "verifier/rules/anchor_check.hpp"
#include "verifier/rules/chain_check.hpp"

namespace ratchetlog {

class FreshnessCheck {
 public:
  // Throws Error for a checkpoint that is of another log than the keys, or that its key did not sign.
  static void require_genuine(const std::vector<Checkpoint>& checkpoints, const std::vector<LogKeyPtr>& keys);

  // The log must also extend report.newest, if an earlier walk has set that.
  FreshnessCheck(const Request& request, const std::vector<LogKeyPtr>& keys, ChainCheck& chain,
                 AnchorCheck& anchors, Report& report);

  // A walk may leap to the next checkpoint's own seal, or to one that its key cannot have signed. It must see
  // the last seal before any that are dated in the future.
  bool may_leap(const Seal& from, const Seal& to) const;

  // Of the next checkpoint.
  std::optional<std::int64_t> next_number() const {
    return ahead_.empty() ? std::nullopt : std::optional(ahead_.back().seal.number);
  }

  void add(const SealGroup& group);
  void finish(const SealGroup& last);

 private:
  void compare(const Checkpoint& checkpoint, const SealGroup& group);
  bool may_lie_before(const Seal& known, const Seal& seal) const;
  void check_time(const Seal& last);
  void check_later_checkpoints(const SealGroup& last);
  void check_later_keys(const Seal& last);
  void report_rollback(const Seal& last, const std::string& beyond, std::int64_t known_size = 0);
  bool is_in_future(const Seal& seal) const { return seal.sealed_at > horizon_; }

  const Request& request_;
  const std::vector<LogKeyPtr>& keys_;
  ChainCheck& chain_;
  AnchorCheck& anchors_;
  Report& report_;
  std::vector<Checkpoint> ahead_;  // The next one last.
  Micros horizon_ = request_.present() + kClockTolerance;
  std::optional<Micros> last_believable_time_;
  std::optional<Digest> last_hash_;
  ChainPosition reached_;
};

}  // namespace ratchetlog
