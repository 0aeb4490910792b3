#include "daemon/output/forward/send/outbox.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>

#include "schema/base/error.hpp"

namespace ratchetlog::forward {
namespace {

constexpr std::size_t kOutboxBytes = 1 << 20;

}  // namespace

void EventBatch::append(const EventBatch& later) {
  for (const Item& item : later.items) items.push_back({item.seq, bytes.size() + item.end});
  bytes += later.bytes;
}

bool Outbox::has_room() const {
  const std::lock_guard lock(mutex_);
  return is_open_ && bytes_ < kOutboxBytes;
}

void Outbox::push(EventBatch batch) {
  const std::lock_guard lock(mutex_);
  bytes_ += batch.bytes.size();
  if (batches_.empty()) pushed_.notify();
  batches_.push_back(std::move(batch));
}

void Outbox::finish() {
  if (!finished_.exchange(true)) pushed_.notify();
}

void Outbox::cancel() {
  cancelled_ = true;
  pushed_.notify();
}

std::optional<std::string> Outbox::take_problem() {
  const std::lock_guard lock(mutex_);
  return std::exchange(problem_, std::nullopt);
}

void Outbox::open() {
  const std::lock_guard lock(mutex_);
  is_open_ = true;
  changed_.notify();
}

std::optional<EventBatch> Outbox::take() {
  throw_if_cancelled();
  const std::lock_guard lock(mutex_);
  if (batches_.empty()) return std::nullopt;
  EventBatch batch = std::move(batches_.front());
  batches_.pop_front();
  if (bytes_ >= kOutboxBytes) changed_.notify();
  bytes_ -= batch.bytes.size();
  return batch;
}

bool Outbox::is_empty() const {
  const std::lock_guard lock(mutex_);
  return batches_.empty();
}

void Outbox::confirm_before(std::int64_t seq) {
  if (confirmed_before_.exchange(seq) != seq) changed_.notify();
}

void Outbox::report(std::string problem) {
  const std::lock_guard lock(mutex_);
  problem_ = std::move(problem);
  changed_.notify();
}

int Outbox::wait(Micros timeout, int socket, int events) {
  throw_if_cancelled();
  std::array<pollfd, 2> watched{{{socket, static_cast<short>(events), 0}, {pushed_.descriptor(), POLLIN, 0}}};
  const Micros millis = (std::clamp<Micros>(timeout, 0, kHour) + kMillisecond - 1) / kMillisecond;
  poll(watched.data(), watched.size(), static_cast<int>(millis));
  if (watched[1].revents != 0) pushed_.clear();
  throw_if_cancelled();
  return watched[0].revents;
}

void Outbox::wait_for_events() {
  while (is_empty()) wait(kHour);
}

void Outbox::throw_if_cancelled() const {
  if (cancelled_) throw Error("cancelled");
}

}  // namespace ratchetlog::forward
