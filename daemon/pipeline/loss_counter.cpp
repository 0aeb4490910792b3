#include "daemon/pipeline/loss_counter.hpp"

#include <fmt/core.h>

#include <utility>

namespace ratchetlog {
namespace {

constexpr Micros kTimeBetweenLossEvents = 5 * kSecond;

}  // namespace

LossCounter::LossCounter(uv_loop_t* loop, std::function<void(Event)> note)
    : note_(std::move(note)), timer_(loop, [this] { report(); }) {}

void LossCounter::count_dropped(std::string_view cause, std::uint64_t messages) {
  count(dropped_, cause, messages);
}

void LossCounter::count_refused(std::string_view cause) { count(refused_, cause, 1); }

void LossCounter::count(Totals& totals, std::string_view cause, std::uint64_t amount) {
  if (amount == 0) return;
  auto entry = totals.unreported.find(cause);
  if (entry == totals.unreported.end()) entry = totals.unreported.emplace(cause, 0).first;
  entry->second += amount;
  totals.total += amount;
  if (!timer_.running()) timer_.start(kTimeBetweenLossEvents);
}

void LossCounter::report() {
  timer_.stop();
  for (const auto& [cause, count] : std::exchange(dropped_.unreported, {})) {
    note_(Event::dropped(count, cause));
  }
  for (const auto& [cause, count] : std::exchange(refused_.unreported, {})) {
    note_(Event::warning("refused", fmt::format("refused {} connections: {}", count, cause)));
  }
}

}  // namespace ratchetlog
