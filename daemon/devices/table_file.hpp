// DIR/devices: the table as of some seal, which spares a start from reading the whole log. Only a cache.
#pragma once

#include "daemon/devices/device_table.hpp"
#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"

namespace ratchetlog {

struct SavedDeviceTable {
  DeviceTable table;
  ScanPosition position;
};

std::string device_table_text(const Digest& log, const DeviceTable& table, const ScanPosition& position);

// Replaces the file in one step. Throws Error.
void save_device_table(const Folder& folder, Host& host, std::string_view text);

// Nothing if the file is missing, damaged or another log's.
std::optional<SavedDeviceTable> load_device_table(const Folder& folder, const Digest& log);

}  // namespace ratchetlog
