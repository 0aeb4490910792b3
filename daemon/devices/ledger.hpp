// Keeps the roster equal to what the log holds. Nothing enters it but by being sealed and read back, so no
// crash can set the two apart. When pruning or redaction takes a device's last word away, it seals that
// word again, so that the log alone is always enough.
#pragma once

#include "daemon/devices/log_scan.hpp"
#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

class DeviceLedger {
 public:
  // Costs nothing for a log that never had a device.
  DeviceLedger(const SubsystemContext& context, Sealer& sealer);

  const Digest& log() const { return log_; }
  const Roster& roster() const { return roster_; }

  // Calls back once the roster shows all that is sealed now.
  void refresh(std::function<void()> done);

  // Seals events that state devices, all or none, and answers once the roster shows them.
  void seal(std::vector<Event> events, Answer answer);

  void follow(const SealingProgress& progress);
  void finish(Sealer& sealer);

 private:
  void recover(Sealer& sealer);
  void start_scan();
  void absorb(const Scan& scan);
  void restate(std::int64_t pruned_before);
  void save_if_due();
  void hold_from(std::optional<std::int64_t> seal);

  const SubsystemContext& context_;
  const Digest log_;
  Roster roster_;
  ScanPosition position_;
  bool in_use_ = false;

  std::vector<std::function<void()>> awaiting_scan_;
  bool scanning_ = false;
  bool scan_has_failed_ = false;
  bool restating_ = false;
  std::optional<std::int64_t> restated_before_;  // Every device is stated in this period or a later one.
  input::Timer retry_;
  std::int64_t other_seals_ = -1;  // Than of batches of messages.
  std::int64_t period_ = 0;

  std::optional<std::int64_t> unsaved_from_;  // The oldest seal that may say more than the file.
  bool saving_ = false;
  std::int64_t saved_seal_ = 0;
  std::int64_t saved_in_period_ = -1;
};

}  // namespace ratchetlog
