// What the daemon tells systemd. Without systemd it does nothing, and sets no timer.
#pragma once

#include "daemon/net/handles.hpp"
#include "daemon/pipeline/sealing_thread.hpp"

namespace ratchetlog {

class SystemdNotifier {
 public:
  // Says that the daemon is ready, so make it last.
  SystemdNotifier(uv_loop_t* loop, SealingThread& thread, Host& host, Folder folder);

  // Keeps the status line fresh.
  void follow(const SealingProgress& progress);

  void reloading() const;
  void reloaded(bool accepted);
  void stopping();

 private:
  void probe();
  bool keeps_up(const SealingProgress& progress) const;
  void notify(std::string_view state, const SealingProgress& progress);

  SealingThread& thread_;
  Host& host_;
  Folder folder_;
  bool under_systemd_;
  Micros probe_interval_ = 0;
  Timer probe_timer_;
  SealingProgress shown_;
  Micros shown_at_ = 0;
  bool reload_refused_ = false;
};

}  // namespace ratchetlog
