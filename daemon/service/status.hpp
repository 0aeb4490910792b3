// What `ratchetlogctl status` reports, as text for people and as JSON.
#pragma once

#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

struct DiskUse {
  std::uint64_t store = 0;  // With its WAL.
  std::uint64_t wal = 0;
  std::uint64_t reserve = 0;
  std::optional<std::uint64_t> free;
  std::optional<std::uint64_t> max_size;

  static DiskUse of(const Folder& folder, std::optional<std::uint64_t> max_size);
};

// A daemon at one moment, as `status` and the metrics show it.
struct Status {
  std::string name;
  std::string fingerprint;  // Of the log's first key.
  Micros now = 0;
  Micros started_at = 0;
  SealingProgress sealing;
  double rate = 0;  // Records a second, in the last minute.
  std::uint64_t dropped = 0;
  std::uint64_t refused = 0;
  DiskUse disk;
  std::string reload_problem;  // Empty unless the last reload was refused.
  std::string old_keys_kept;   // Empty unless the file system is known to keep them.
  std::vector<std::string> listeners;
  std::size_t connections = 0;
  std::string metrics_url;  // Empty if there is none.
  std::vector<StatusField> fields;

  std::string as_json() const;
  std::string for_people() const;
};

}  // namespace ratchetlog
