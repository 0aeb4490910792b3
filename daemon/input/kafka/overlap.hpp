// Decides which messages of a partition a log holds already. The group's offset is committed after the seal,
// so it can lag behind the log's own bookmark; and after a topic was made anew, that bookmark is wrong.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "schema/base/codecs.hpp"

namespace ratchetlog::kafka {

// Time and size tell the message from another that has since got its offset.
inline std::string bookmark_of(std::int64_t offset, std::int64_t timestamp, std::size_t size) {
  return fmt::format("{} {} {}", offset, timestamp, size);
}

// Passes over messages up to the bookmark, and goes back for them unless it finds the bookmarked one there.
class Overlap {
 public:
  enum class Step {
    kSeal,
    kSkip,
    kSkipLast,  // The log does hold this message and those skipped before it.
    kGoBack,    // To first_skipped(); nothing more is skipped.
  };

  explicit Overlap(std::string bookmark = {})
      : bookmark_(std::move(bookmark)), last_(parse_count(bookmark_.substr(0, bookmark_.find(' ')))) {}

  Step at_message(std::int64_t offset, std::int64_t timestamp, std::size_t size) {
    if (!last_) return Step::kSeal;
    if (offset < *last_) {
      first_skipped_ = first_skipped_.value_or(offset);
      return Step::kSkip;
    }
    last_.reset();
    if (bookmark_of(offset, timestamp, size) == bookmark_) return Step::kSkipLast;
    return first_skipped_ ? Step::kGoBack : Step::kSeal;
  }

  // True if the reader must go back.
  bool at_end() { return std::exchange(last_, std::nullopt) && first_skipped_; }

  // The bookmark's offset, until reading has come that far.
  std::optional<std::int64_t> awaited() const { return last_; }

  std::int64_t first_skipped() const { return first_skipped_.value_or(0); }

 private:
  std::string bookmark_;
  std::optional<std::int64_t> last_;
  std::optional<std::int64_t> first_skipped_;
};

}  // namespace ratchetlog::kafka
