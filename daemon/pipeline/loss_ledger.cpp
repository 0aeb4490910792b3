#include "daemon/pipeline/loss_ledger.hpp"

#include <fmt/core.h>

#include <utility>

namespace ratchetlog {
namespace {

constexpr Micros kTimeBetweenLossEvents = 5 * kSecond;

}  // namespace

LossLedger::LossLedger(uv_loop_t* loop, std::function<void(Event)> note)
    : note_(std::move(note)), timer_(loop, [this] { report(); }) {}

void LossLedger::count_dropped(std::string_view cause, std::uint64_t messages) {
  count(dropped_, cause, messages);
}

void LossLedger::count_refused(std::string_view cause) { count(refused_, cause, 1); }

void LossLedger::count(Account& account, std::string_view cause, std::uint64_t amount) {
  if (amount == 0) return;
  auto entry = account.unreported.find(cause);
  if (entry == account.unreported.end()) entry = account.unreported.emplace(cause, 0).first;
  entry->second += amount;
  account.total += amount;
  if (!timer_.running()) timer_.start(kTimeBetweenLossEvents);
}

void LossLedger::report() {
  timer_.stop();
  for (const auto& [cause, count] : std::exchange(dropped_.unreported, {})) {
    note_(Event::dropped(count, cause));
  }
  for (const auto& [cause, count] : std::exchange(refused_.unreported, {})) {
    note_(Event::warning("refused", fmt::format("refused {} connections: {}", count, cause)));
  }
}

}  // namespace ratchetlog
