// Copies every version below a bucket's prefix that a folder lacks, and reports what no honest host does
// there. No name in the bucket ever becomes a path: where a segment goes follows from what it holds.
#pragma once

#include <filesystem>
#include <ratchetlog/sign/registry.hpp>

#include "daemon/s3/bucket_settings.hpp"

namespace ratchetlog::fetch {

struct FetchOptions {
  std::filesystem::path out;
  std::optional<Micros> expiry;  // The bucket's own rules remove what is this old.
  int page_size = 1000;
  bool json = false;
};

// The values are the exit codes.
enum class FetchOutcome { kClean = 0, kIncomplete = 1, kInterfered = 3 };

// Prints the report. Throws Error if it cannot go on, and keeps what it has fetched.
FetchOutcome fetch_all(const s3::BucketSettings& source, const FetchOptions& options,
                       const sign::Registry& registry);

}  // namespace ratchetlog::fetch
