// Keeps the table of devices equal to what the log holds. A change enters the table only by being sealed and
// read back, so no crash can make the two differ. If pruning or redaction removes the last record of a
// device's state, that state is sealed again, so the log alone is always enough to rebuild the table.
#pragma once

#include "daemon/devices/log_scan.hpp"
#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

class DeviceTracker {
 public:
  struct Needs {
    uv_loop_t* loop;
    const Folder& folder;
    Host& host;
    SealingThread& thread;
    PruneHolds& holds;
  };

  // Costs nothing for a log that never had a device.
  DeviceTracker(const Needs& needs, Sealer& sealer);

  const Digest& log() const { return log_; }
  const DeviceTable& table() const { return table_; }

  // Calls back once the table shows all that is sealed now.
  void refresh(std::function<void()> done);

  // Seals events that state devices, all or none, and answers once the table shows them.
  void seal(std::vector<Event> events, Answer answer);

  void follow(const SealingProgress& progress);
  void finish(Sealer& sealer);

 private:
  void recover(Sealer& sealer);
  void start_scan();
  void finish_scan(const TaskResult<Scan>& result, std::ptrdiff_t served);
  void absorb(const Scan& scan);
  void restate(std::int64_t pruned_before);
  void save_if_due();
  void hold_from(std::optional<std::int64_t> seal);

  const Needs needs_;
  const Digest log_;
  DeviceTable table_;
  ScanPosition position_;
  bool in_use_ = false;

  std::vector<std::function<void()>> awaiting_scan_;
  bool scanning_ = false;
  bool scan_has_failed_ = false;
  bool restating_ = false;
  std::optional<std::int64_t> restated_before_;  // Every device is stated in this period or a later one.
  Timer retry_;
  std::int64_t other_seals_ = -1;  // Than of batches of messages.
  std::int64_t period_ = 0;

  std::optional<std::int64_t> unsaved_from_;  // The oldest seal that may say more than the file.
  bool saving_ = false;
  std::int64_t saved_seal_ = 0;
  std::int64_t saved_in_period_ = -1;
};

}  // namespace ratchetlog
