// Makes one log's index, or brings it up to date. New parts appear before those that they replace are
// removed, so a search or a crash at any moment finds an index that is sound.
#pragma once

#include <filesystem>

#include "verifier/rules/verify.hpp"

namespace ratchetlog::indexing {

struct UpdateOptions {
  bool rebuilds = false;  // Forgets the old index.

  // The most that it may take a search to read a block, counted in short records. Less makes a larger index.
  std::int64_t block_cost = 4200;
};

struct IndexUpdate {
  std::int64_t records_read = 0;     // And indexed, by this update.
  std::int64_t records_covered = 0;  // By the whole index, as is the next.
  std::uint64_t bytes = 0;
  bool was_refused = false;  // The stores conflict with the index, which was left as it was.
  std::vector<std::string> notes;
};

// Requires a verification that has stores, and adds what it finds to its report. Throws Error if the index
// cannot be written, or is of a later format.
IndexUpdate update_index(const std::filesystem::path& index, Verification& verification,
                         const UpdateOptions& options);

}  // namespace ratchetlog::indexing
