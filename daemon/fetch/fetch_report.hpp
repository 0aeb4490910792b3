// Prints what a fetch finds, as it goes: a line for each finding, and then a summary.
#pragma once

#include "daemon/fetch/fetch.hpp"
#include "daemon/s3/xml.hpp"

namespace ratchetlog::fetch {

enum class Oddity {
  kDeleteMarker,
  kRival,      // Other contents under a segment's name.
  kStray,      // Something that a host would not have put there.
  kGone,       // An earlier run fetched it, and the bucket no longer has it.
  kNotCopied,  // It could not be fetched or checked. This alone is no sign of an intruder.
};

class FetchReport {
 public:
  explicit FetchReport(bool json) : json_(json) {}

  // `version` is null for what is gone. `file` is where it is kept, or empty.
  void add(Oddity oddity, const s3::Version* version, const std::string& file, const std::string& text);
  void note(const std::string& text) { notes_.push_back(text); }

  void count_version() { ++versions_; }
  void count_copied() { ++copied_; }
  bool is_empty() const { return versions_ == 0 && signs_ == 0; }

  FetchOutcome finish() const;

 private:
  const bool json_;
  std::int64_t versions_ = 0;
  std::int64_t copied_ = 0;
  std::int64_t signs_ = 0;
  std::int64_t not_copied_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace ratchetlog::fetch
