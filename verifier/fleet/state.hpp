// The folder in which `fleet --state` remembers each log. A file there is replaced whole or not at all, and
// one that is damaged is left for a person to deal with.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "schema/base/descriptor.hpp"
#include "verifier/fleet/retention.hpp"
#include "verifier/fleet/silences.hpp"

namespace ratchetlog {

// What the checks that a log passed have shown, up to one seal.
struct LogHistory {
  Checkpoint checkpoint;
  Micros checked_at = 0;
  Micros checked_in_full_at = 0;
  Digest terms{};  // Stands for the keys and options of the last full check.
  std::optional<StoreSpans> spans;
  RetainedRecords retained;
  Silences silences;
};

// The checkpoint is kept twice, so that either file alone catches a rollback.
struct RememberedLog {
  std::optional<Checkpoint> checkpoint;
  std::optional<LogHistory> history;
  bool failed_last_check = false;
  std::string problem;  // What is damaged. If so, nothing may be saved.
};

class FleetState {
 public:
  // Makes and locks the folder. Throws Error if another run has it; any other trouble is each log's problem.
  explicit FleetState(std::filesystem::path folder);

  const std::set<Digest>& logs() const { return logs_; }

  // Any thread may call it.
  RememberedLog load(const Digest& log) const;

  // Both throw Error.
  void save(const LogHistory& history) const;
  void note_failure(const Digest& log) const;

  std::filesystem::path checkpoint_file(const Digest& log) const;

 private:
  std::filesystem::path file_of(const Digest& log, std::string_view ending) const;

  std::filesystem::path folder_;
  Descriptor lock_;
  std::set<Digest> logs_;
  std::string problem_;
};

}  // namespace ratchetlog
