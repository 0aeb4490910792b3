// Checks what one store holds besides its signed data. It may have no gap that its own prunes do not explain,
// no record that no seal covers, and no key or key path that its seals do not need.
#pragma once

#include "verifier/rules/record_check.hpp"

namespace ratchetlog {

class ContentsCheck {
 public:
  explicit ContentsCheck(PinnedStore& pinned) : pinned_(pinned) {}

  // The store holds this seal of the log. The chain has excused any gap before it if `is_pruned`.
  void add(const SealRow& row, const LogKey& key, bool is_pruned);

  // The walk leaps to this seal, and vouches for nothing on the way.
  void pass_over_to(const Seal& seal);

  // Reports the records up to `last` that lie before the next seal, or the end.
  void check_unsealed(std::int64_t last, std::optional<RowSpan> explained, const RowVisitor& visit);

  // Only after a walk that passed over nothing.
  void check_for_spare_rows();

  bool has_held_a_seal() const { return last_period_.has_value(); }

 private:
  struct Place {
    std::int64_t number;
    std::int64_t end_seq;
  };

  void check_pruned_gap(const Seal& seal);
  void expect_key(const LogKey& key);
  void expect_key_row(const Digest& identity, std::int64_t first_period,
                      const std::optional<Buffer>& handover);

  PinnedStore& pinned_;
  std::int64_t unchecked_from_ = RowSpan().first;
  std::optional<Place> last_seal_;
  std::optional<std::int64_t> last_batch_;
  std::optional<Digest> last_key_;
  std::optional<std::int64_t> last_period_;
  std::int64_t keys_expected_ = 0;
  std::int64_t key_paths_expected_ = 0;
};

}  // namespace ratchetlog
