// The daemon's own events, from when they are noted until they are sealed. Its memory is bounded: while
// nothing can be written, further events are dropped, and the messages that they report as lost are summed
// up.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "daemon/seal/event.hpp"

namespace ratchetlog {

class EventQueue {
 public:
  void add(const Event& event, Micros now);

  // Puts these before all that wait, however many those are.
  void add_first(std::span<const Event> events, Micros now);

  std::span<const Record> records() const { return records_; }

  // For when records() are sealed. Returns an event that stands for the dropped ones, if there were any.
  std::optional<Event> clear();

 private:
  std::vector<Record> records_;
  Arena texts_;
  std::optional<std::uint64_t> lost_in_dropped_events_;
};

}  // namespace ratchetlog
