#include "daemon/input/common/scheduler.hpp"

#include <poll.h>

#include <algorithm>

namespace ratchetlog::input {
namespace {

constexpr std::uint64_t kTurnNanoseconds = 4'000'000;
constexpr std::uint64_t kExtraRoomAtShutdown = 64 << 20;

}  // namespace

bool has_input(int descriptor) {
  pollfd request{.fd = descriptor, .events = POLLIN};
  return poll(&request, 1, 0) != 0;
}

Scheduler::Scheduler(uv_loop_t* loop, RecordSink& sink)
    : sink_(sink), every_turn_(loop, [this] { take_turns(); }) {}

void Scheduler::wake(Source& source) {
  // Muting costs system calls, so it is kept for those who have to wait longer than one turn.
  if (source.is_queued_) return source.mute(true);
  enqueue(source);
}

void Scheduler::enqueue(Source& source) {
  if (source.is_queued_) return;
  source.is_queued_ = true;
  queue_.push_back(source.weak_from_this());
  every_turn_.set(true);
}

void Scheduler::drain(const Sources& sources, std::function<void()> done) {
  Drain& added = drains_.emplace_back(Drain{.done = std::move(done)});
  for (const auto& source : sources) {
    const std::uint64_t backlog = source->backlog();
    if (backlog == 0) continue;
    added.targets.push_back({source, source->taken_ + backlog, source->times_empty_});
    source->drain_until_ = std::max(source->drain_until_, source->taken_ + backlog);
    enqueue(*source);
  }
  every_turn_.set(true);
}

void Scheduler::read_past_limit() {
  extra_room_ = kExtraRoomAtShutdown;
  every_turn_.set(true);
}

std::vector<std::function<void()>> Scheduler::abandon_drains() {
  std::vector<std::function<void()>> callbacks;
  for (Drain& each : drains_) callbacks.push_back(std::move(each.done));
  drains_.clear();
  return callbacks;
}

void Scheduler::take_turns() {
  const std::uint64_t end = uv_hrtime() + kTurnNanoseconds;
  // One round at most, so that whoever has had input meanwhile joins the queue.
  for (std::size_t left = queue_.size(); left > 0 && may_read(); --left) {
    const auto source = queue_.front().lock();
    queue_.pop_front();
    if (source) serve(*source);
    if (uv_hrtime() >= end) break;
  }

  const bool blocked = !queue_.empty() && !may_read();
  every_turn_.set(!queue_.empty() && !blocked);
  if (blocked && !*waiting_for_room_) {
    *waiting_for_room_ = true;
    sink_.when_room([this, flag = std::weak_ptr(waiting_for_room_)] {
      if (flag.expired()) return;
      *waiting_for_room_ = false;
      every_turn_.set(true);
    });
  }
  finish_drains();
}

void Scheduler::serve(Source& source) {
  source.is_queued_ = false;
  serve_now(source);
}

void Scheduler::serve_now(Source& source) {
  std::uint64_t amount = 0;
  try {
    source.mute(false);
    amount = source.read_some();
  } catch (const std::exception& error) {
    sink_.report("input-error", error.what());
    source.fail();
  }
  if (extra_room_ > 0 && !sink_.has_room()) extra_room_ -= std::min(extra_room_, amount);

  source.taken_ += amount;
  if (amount == 0) {
    ++source.times_empty_;
    source.drain_until_ = 0;
  }
  if (source.taken_ < source.drain_until_) enqueue(source);
}

void Scheduler::finish_drains() {
  const auto is_reached = [](const DrainTarget& target) {
    const auto source = target.source.lock();
    return !source || source->taken_ >= target.until || source->times_empty_ > target.times_empty;
  };
  std::vector<std::function<void()>> finished;
  drains_.remove_if([&](Drain& each) {
    while (!each.targets.empty() && is_reached(each.targets.back())) each.targets.pop_back();
    if (each.targets.empty()) finished.push_back(std::move(each.done));
    return each.targets.empty();
  });
  for (const auto& done : finished) done();
}

}  // namespace ratchetlog::input
