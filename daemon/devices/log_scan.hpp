// Reads the state of devices from the daemon's store. Each batch with a device's record moves one short
// bookmark, so the other batches need not be read, and seals do not grow with the number of devices.
#pragma once

#include "daemon/devices/device_table.hpp"
#include "daemon/seal/sealer.hpp"

namespace ratchetlog {

inline constexpr std::string_view kDeviceBookmark = "devices";

// The bookmark's value for a record with this hash.
std::string device_mark(const Digest& hash);

struct Scan {
  ScanPosition end;
  DeviceTable found;
  std::set<std::int64_t> redacted;  // Filled only if a redaction was made meanwhile.
  std::int64_t pruned_before = 0;
};

// From `start` to the log's end. Throws Error.
Scan scan_log(Sealer& sealer, const ScanPosition& start);

}  // namespace ratchetlog
