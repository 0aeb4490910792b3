#include "daemon/cli/with_daemon.hpp"

#include <future>
#include <thread>

#include "daemon/control/client.hpp"
#include "daemon/seal/key_files.hpp"
#include "daemon/service/service.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

void with_daemon(const Target& target, const std::function<void()>& work) {
  target.folder.require_log();
  // A daemon that is starting or stopping holds the lock without listening.
  constexpr int kAttempts = 600;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (auto lock = FolderLock::try_take(target.folder))
      return with_own_daemon(std::move(*lock), target, work);
    if (daemon_is_listening(target.folder)) return work();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  throw Error("{}: in use by a process that does not answer on the control socket",
              target.folder.path.string());
}

void with_own_daemon(FolderLock lock, const Target& target, const std::function<void()>& work) {
  // Only the daemon encrypts a key just because it has a passphrase. Here that could lock the daemon out.
  if (Host host; lock.folder().passphrase) KeyFiles(lock.folder(), host).require_own_passphrase();
  Service service(std::move(lock), {.dir = target.folder.path, .plugins = target.plugins}, std::nullopt);
  std::atomic<bool> work_is_over = false;
  std::future<void> served = std::async(std::launch::async, [&] {
    service.run();
    // A signal stopped the log cleanly, but the work may be blocked on input that never comes.
    if (work_is_over) return;
    std::fputs("ratchetlogctl: interrupted; the log is closed and holds what had reached it\n", stderr);
    std::_Exit(EXIT_FAILURE);
  });
  const auto stop = [&] {
    work_is_over = true;
    service.request_stop();
    served.get();
  };
  try {
    work();
  } catch (...) {
    stop();
    throw;
  }
  stop();
}

}  // namespace ratchetlog
