#include "daemon/service/systemd_notifier.hpp"

#include <systemd/sd-daemon.h>

#include <cstdlib>

#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

// Twice the usual rate, so that a probe may be late, or fall just after a clock step.
constexpr int kProbesPerTimeout = 4;

constexpr std::uint64_t kFullDisk = 1 << 20;

}  // namespace

SystemdNotifier::SystemdNotifier(uv_loop_t* loop, SealingThread& thread, Host& host, Folder folder)
    : thread_(thread),
      host_(host),
      folder_(std::move(folder)),
      under_systemd_(std::getenv("NOTIFY_SOCKET") != nullptr),
      probe_timer_(loop, [this] { probe(); }) {
  if (std::uint64_t timeout = 0; under_systemd_ && sd_watchdog_enabled(0, &timeout) > 0) {
    probe_interval_ = std::max(kMillisecond, static_cast<Micros>(timeout / kProbesPerTimeout));
    probe_timer_.start(probe_interval_);
  }
  notify("READY=1\n", thread_.progress());
}

// The probe goes through the sealing thread and back, so it returns only if neither thread is stuck.
void SystemdNotifier::probe() {
  thread_.run_task([](Pacer&) {},
                   [this](const TaskResult<>&) {
                     probe_timer_.start(probe_interval_);
                     const SealingProgress progress = thread_.progress();
                     notify(keeps_up(progress) ? "WATCHDOG=1\n" : "", progress);
                   });
}

// Periods close even while intake is paused. On a disk too full for that, a restart would only lose the
// queue.
bool SystemdNotifier::keeps_up(const SealingProgress& progress) const {
  if (host_.wall() <= progress.deadline + kErasureMargin) return true;
  std::error_code unknown;
  return std::filesystem::space(folder_.path, unknown).available < kFullDisk;
}

void SystemdNotifier::follow(const SealingProgress& progress) {
  if (!under_systemd_) return;
  const bool moved_on = progress.period != shown_.period && host_.since_boot() - shown_at_ >= kSecond;
  if (moved_on || progress.problem != shown_.problem) notify("", progress);
}

void SystemdNotifier::reloading() const {
  if (under_systemd_) sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", uv_hrtime() / 1000).c_str());
}

void SystemdNotifier::reloaded(bool accepted) {
  reload_refused_ = !accepted;
  notify("READY=1\n", thread_.progress());
}

void SystemdNotifier::stopping() {
  if (std::exchange(under_systemd_, false)) sd_notify(0, "STOPPING=1\nSTATUS=Sealing what is left");
}

void SystemdNotifier::notify(std::string_view state, const SealingProgress& progress) {
  if (!under_systemd_) return;
  shown_ = progress;
  shown_at_ = host_.since_boot();
  sd_notify(0, fmt::format(
                   "{}STATUS={}; {} records, period {}{}", state,
                   progress.problem.empty() ? "Sealing" : "Intake paused: " + printable(progress.problem),
                   progress.records, progress.period, reload_refused_ ? "; the last reload was refused" : "")
                   .c_str());
}

}  // namespace ratchetlog
