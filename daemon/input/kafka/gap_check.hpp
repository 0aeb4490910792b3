// Finds the offsets of a partition that went by unread. A jump in the offsets is no proof of that, as
// transactions and compaction leave holes. So a jump counts only if the partition begins after the offset
// that was asked for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace ratchetlog::kafka {

class GapCheck {
 public:
  struct Gap {
    std::int64_t first;
    bool may_be_read;  // By another member: the group has forgotten how far it had come.
  };

  GapCheck() = default;

  // The last offset that this log has from the partition, and the next that the group has not read.
  GapCheck(std::optional<std::int64_t> bookmarked, std::optional<std::int64_t> committed)
      : committed_(committed),
        asked_(committed),
        unread_(std::max(committed, bookmarked ? std::optional(*bookmarked + 1) : std::nullopt)) {}

  // For the offset of each message, and of each end. `oldest()` gives the first offset that the broker has.
  template <typename Oldest>
  std::optional<Gap> gap_before(std::int64_t offset, Oldest oldest) const {
    if (!unread_ || offset <= *unread_ || (asked_ && oldest() <= *asked_)) return std::nullopt;
    return Gap{*unread_, !asked_};
  }

  bool is_behind(std::int64_t offset) const { return unread_ && offset < *unread_; }
  bool is_next(std::int64_t offset) const { return unread_ == offset; }

  // The message is one that the log may hold already.
  void skip(std::int64_t offset) { asked_ = offset + 1; }

  // All before `offset` is read or reported.
  void advance_to(std::int64_t offset) {
    asked_ = unread_ = offset;
    committed_.reset();
  }

  // The topic was made anew, and is to be read from `offset`.
  void start_over(std::int64_t offset) { advance_to(committed_ && *committed_ <= offset ? *committed_ : 0); }

 private:
  std::optional<std::int64_t> committed_;
  std::optional<std::int64_t> asked_;
  std::optional<std::int64_t> unread_;
};

}  // namespace ratchetlog::kafka
