#include "daemon/service/supervisor.hpp"

#include <systemd/sd-daemon.h>

#include <cstdlib>

#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

// Twice the usual rate, so that a probe may be late, or fall just after a clock step.
constexpr int kProbesPerTimeout = 4;

constexpr std::uint64_t kFullDisk = 1 << 20;

}  // namespace

Supervisor::Supervisor(uv_loop_t* loop, SealingThread& thread, Host& host, Folder folder)
    : thread_(thread),
      host_(host),
      folder_(std::move(folder)),
      supervised_(std::getenv("NOTIFY_SOCKET") != nullptr),
      probe_timer_(loop, [this] { probe(); }) {
  if (std::uint64_t timeout = 0; supervised_ && sd_watchdog_enabled(0, &timeout) > 0) {
    probe_interval_ = std::max(kMillisecond, static_cast<Micros>(timeout / kProbesPerTimeout));
    probe_timer_.start(probe_interval_);
  }
  notify("READY=1\n", thread_.progress());
}

// The probe goes through the sealing thread and back, so it returns only if neither thread is stuck.
void Supervisor::probe() {
  thread_.submit({[](Pacer&) { return std::string(); },
                  [this](const Outcome&) {
                    probe_timer_.start(probe_interval_);
                    const SealingProgress progress = thread_.progress();
                    notify(keeps_up(progress) ? "WATCHDOG=1\n" : "", progress);
                  }});
}

// Periods close even while intake is paused. On a disk too full for that, a restart would only lose the
// queue.
bool Supervisor::keeps_up(const SealingProgress& progress) const {
  if (host_.wall() <= progress.deadline + kErasureMargin) return true;
  std::error_code unknown;
  return std::filesystem::space(folder_.path, unknown).available < kFullDisk;
}

void Supervisor::follow(const SealingProgress& progress) {
  if (!supervised_) return;
  const bool moved_on = progress.period != shown_.period && host_.since_boot() - shown_at_ >= kSecond;
  if (moved_on || progress.problem != shown_.problem) notify("", progress);
}

void Supervisor::reloading() const {
  if (supervised_) sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", uv_hrtime() / 1000).c_str());
}

void Supervisor::reloaded(bool accepted) {
  reload_refused_ = !accepted;
  notify("READY=1\n", thread_.progress());
}

void Supervisor::stopping() {
  if (std::exchange(supervised_, false)) sd_notify(0, "STOPPING=1\nSTATUS=Sealing what is left");
}

void Supervisor::notify(std::string_view news, const SealingProgress& progress) {
  if (!supervised_) return;
  shown_ = progress;
  shown_at_ = host_.since_boot();
  sd_notify(0, fmt::format(
                   "{}STATUS={}; {} records, period {}{}", news,
                   progress.problem.empty() ? "Sealing" : "Intake paused: " + printable(progress.problem),
                   progress.records, progress.period, reload_refused_ ? "; the last reload was refused" : "")
                   .c_str());
}

}  // namespace ratchetlog
