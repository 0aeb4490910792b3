#include "daemon/seal/event_queue.hpp"

#include <utility>

#include "schema/log/format/seal.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxWaitingEvents = 10'000;

}  // namespace

void EventQueue::add(const Event& event, Micros now) {
  if (records_.size() < kMaxWaitingEvents && texts_.allocated() < Seal::kMaxBytes / 2)
    return records_.push_back(event.to_record(now, texts_));
  lost_in_dropped_events_ = lost_in_dropped_events_.value_or(0) + event.lost_messages;
}

void EventQueue::add_first(std::span<const Event> events, Micros now) {
  auto place = records_.begin();
  for (const Event& event : events) place = records_.insert(place, event.to_record(now, texts_)) + 1;
}

std::optional<Event> EventQueue::clear() {
  records_.clear();
  texts_ = Arena();
  const auto lost = std::exchange(lost_in_dropped_events_, std::nullopt);
  if (!lost) return std::nullopt;
  return Event::dropped(*lost, "the sum over further events, too many to keep while none could be stored");
}

}  // namespace ratchetlog
