// The devices that a log knows, as the sum of what its records state. A counter only rises and a revocation
// stays, so reading a record twice, or an old one late, does no harm.
#pragma once

#include <map>
#include <set>

#include "schema/log/device/device.hpp"

namespace ratchetlog {

// The newest record from which all of a device's state could be read again.
struct StatedAt {
  std::int64_t period = -1;  // -1 if the log has none.
  std::int64_t seq = -1;
};

class DeviceTable {
 public:
  struct Entry {
    Device device;
    StatedAt stated;
  };
  using Entries = std::map<Digest, Entry>;

  void merge(const Entry& statement);

  // The log no longer holds these records, or any.
  void forget_statements(const std::set<std::int64_t>& seqs);
  void forget_statements();

  const Device* find(const Digest& id) const;

  // A revoked device's name can be given to another.
  const Device* find_active(std::string_view name) const;

  const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

// How far a log has been read.
struct ScanPosition {
  std::int64_t next_seal = 0;
  std::string mark;  // The bookmark kDeviceBookmark, as it stood there.
};

}  // namespace ratchetlog
