// Runs PackingJobs, a few logs at a time, beside the mirror's own thread.
#pragma once

#include <future>
#include <vector>

#include "daemon/mirror/keep/packing.hpp"

namespace ratchetlog::mirror {

class PackingThread {
 public:
  using Results = std::vector<std::pair<Digest, PackingResult>>;

  PackingThread() = default;
  PackingThread(const PackingThread&) = delete;
  PackingThread& operator=(const PackingThread&) = delete;
  ~PackingThread() { stop_ = true; }

  // From start() until the results are taken.
  bool is_busy() const { return results_.valid(); }

  void start(std::vector<PackingJob> jobs) {
    results_ = std::async(std::launch::async, [this, jobs = std::move(jobs)] {
      Results results;
      results.reserve(jobs.size());
      for (const PackingJob& job : jobs) results.emplace_back(job.log, pack_and_expire(job, stop_));
      return results;
    });
  }

  void wait() const {
    if (is_busy()) results_.wait();
  }

  // By log. None unless the jobs have ended.
  Results take_results() {
    const bool has_ended =
        is_busy() && results_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    return has_ended ? results_.get() : Results();
  }

 private:
  std::atomic<bool> stop_ = false;
  std::future<Results> results_;  // Its destructor waits for the jobs.
};

}  // namespace ratchetlog::mirror
