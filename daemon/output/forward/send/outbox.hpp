// Passes events from the thread that reads the store to the thread that talks to the receiver, and passes
// back how far the receiver has got. Each attempt to send has an outbox of its own.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/net/wakeup.hpp"

namespace ratchetlog::forward {

// At least one event, side by side and by rising number.
struct EventBatch {
  struct Item {
    std::int64_t seq;
    std::size_t end;  // In `bytes`.
  };

  std::int64_t seal = 0;  // That of the first event.
  std::string bytes;
  std::vector<Item> items;

  std::size_t start_of(std::size_t index) const { return index == 0 ? 0 : items[index - 1].end; }
  std::string_view events(std::size_t first, std::size_t end) const {
    return std::string_view(bytes).substr(start_of(first), start_of(end) - start_of(first));
  }
  std::string_view event(std::size_t index) const { return events(index, index + 1); }
  std::int64_t end_seq() const { return items.back().seq + 1; }

  void append(const EventBatch& later);
};

class Outbox {
 public:
  // `changed` is notified when the reading thread has something to do.
  explicit Outbox(const Wakeup& changed) : changed_(changed) {}

  // For the reading thread.

  // False until open(), so that nothing is read for a receiver that is away.
  bool has_room() const;
  void push(EventBatch batch);
  // Nothing more will be pushed.
  void finish();
  // From now on the sending thread's calls throw.
  void cancel();
  // Every event with a lower number is confirmed.
  std::int64_t confirmed_before() const { return confirmed_before_; }
  std::optional<std::string> take_problem();

  // For the sending thread.

  void open();
  std::optional<EventBatch> take();
  bool is_empty() const;
  bool is_finished() const { return finished_ && is_empty(); }
  void confirm_before(std::int64_t seq);
  // A problem that does not end the attempt.
  void report(std::string problem);
  const std::atomic<bool>& cancelled() const { return cancelled_; }

  // Waits until the outbox changes, the time is up, or the socket has one of poll()'s events, which it
  // returns.
  int wait(Micros timeout, int socket = -1, int events = 0);
  void wait_for_events();

 private:
  void throw_if_cancelled() const;

  const Wakeup& changed_;
  Wakeup pushed_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> finished_ = false;
  std::atomic<std::int64_t> confirmed_before_ = 0;

  mutable std::mutex mutex_;
  bool is_open_ = false;
  std::deque<EventBatch> batches_;
  std::size_t bytes_ = 0;
  std::optional<std::string> problem_;
};

}  // namespace ratchetlog::forward
