#include "daemon/seal/background_sync.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "schema/base/descriptor.hpp"

namespace ratchetlog {
namespace {

// Under load, more syncs would only hold up those of the store.
constexpr std::chrono::milliseconds kPauseBetweenSyncs{40};

}  // namespace

void BackgroundSync::request(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  if (files_.insert(file).second) requested_.notify_one();
}

void BackgroundSync::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::chrono::steady_clock::time_point next_sync;
  while (requested_.wait(lock, stop, [this] { return !files_.empty(); })) {
    requested_.wait_until(lock, stop, next_sync, [] { return false; });
    next_sync = std::chrono::steady_clock::now() + kPauseBetweenSyncs;
    const std::set<std::filesystem::path> files = std::exchange(files_, {});
    lock.unlock();
    for (const std::filesystem::path& file : files) {
      const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
      if (descriptor) fdatasync(descriptor.get());
    }
    lock.lock();
  }
}

}  // namespace ratchetlog
