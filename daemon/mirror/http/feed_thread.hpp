// Runs a HostFeed on a thread of its own, so that the event loop goes on reading while stores are written.
// What comes in during one round makes up the next. So a lone request is written at once, and under load many
// share each flush.
#pragma once

#include <condition_variable>
#include <thread>

#include "daemon/mirror/http/host_feed.hpp"
#include "daemon/net/wakeup.hpp"

namespace ratchetlog::mirror {

class FeedThread {
 public:
  // `answered` is notified whenever take_answered() has something. `after_review` runs on the thread.
  FeedThread(HostFeed& feed, const Clock& clock, Micros review_interval, std::function<void()> after_review,
             const Wakeup& answered);

  // Finishes the round that is under way, and commits every store. Hosts send the rest again.
  ~FeedThread();

  void submit(Exchange exchange);

  // Throws whatever has ended the thread.
  std::vector<Exchange> take_answered();

 private:
  void run();
  std::optional<std::vector<Exchange>> wait_for_round(Micros timeout);

  HostFeed& feed_;
  const Clock& clock_;
  const Micros review_interval_;
  const std::function<void()> after_review_;
  const Wakeup& answered_wakeup_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<Exchange> shipments_;
  std::deque<Exchange> others_;
  std::vector<Exchange> answered_;
  std::exception_ptr failure_;
  bool is_stopping_ = false;

  std::thread thread_;
};

}  // namespace ratchetlog::mirror
