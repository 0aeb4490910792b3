// Syncs a file's content on a thread of its own, for a writer that cannot afford to wait. It reports no
// failure: the writer must sync for itself now and then.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

namespace ratchetlog {

class BackgroundSync {
 public:
  // What has been written to the file so far is synced at once, or after a short pause if a sync has just
  // run.
  void request(const std::filesystem::path& file);

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any requested_;
  std::set<std::filesystem::path> files_;
  std::jthread thread_;  // Started by the first request. Last, so that it ends first.
};

}  // namespace ratchetlog
