// Stores that stay open between flushes, for a feed that flushes many times a second.
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::mirror {
namespace {

// A store stays open for a second, or longer if there are many, so that about this many are closed a second.
constexpr Micros kClosedPerSecond = 20;

// A check of more would hold up the next flush for long.
constexpr std::int64_t kMaxUncheckedRecords = 65536;

constexpr std::size_t kCheckedAtOnce = 8;

}  // namespace

std::size_t Mirror::count_open_logs() const {
  const auto is_open = [](const auto& entry) { return entry.second.open.has_value(); };
  return static_cast<std::size_t>(std::ranges::count_if(logs_, is_open));
}

std::optional<Micros> Mirror::check_open_stores(Micros budget) {
  const Micros began_at = clock_.since_boot();
  const Micros stay = std::max(kSecond, static_cast<Micros>(count_open_logs()) * kSecond / kClosedPerSecond);
  std::multimap<Micros, WatchedLog*> by_due_time;
  for (auto& [identity, log] : logs_) {
    if (!log.open) continue;
    const bool is_full = log.open->unchecked_records >= kMaxUncheckedRecords;
    by_due_time.emplace(is_full ? 0 : log.open->since + stay, &log);
  }

  for (auto next = by_due_time.begin(); next != by_due_time.end();) {
    std::vector<WatchedLog*> due;
    for (; next != by_due_time.end() && next->first <= began_at && due.size() < kCheckedAtOnce; ++next)
      due.push_back(next->second);
    if (due.empty()) return next->first - began_at;
    write(due, Check::kNow);
    if (clock_.since_boot() - began_at >= budget) return 0;
  }
  return std::nullopt;
}

std::optional<std::vector<wire::SealMark>> Mirror::marks_of(const Digest& identity) {
  WatchedLog& log = logs_.at(identity);
  std::optional<std::vector<wire::SealMark>> marks;
  try {
    marks = log.open_stores(options_.out, clock_.since_boot()).marks();
  } catch (const std::exception& error) {
    stall(log, error.what());
  }
  if (!marks || log.packing.is_running || count_open_logs() > options_.most_open_logs) log.open.reset();
  return marks;
}

void Mirror::look_again(const Digest& identity) {
  WatchedLog& log = logs_.at(identity);
  log.open.reset();
  log.is_unchecked = true;
}

}  // namespace ratchetlog::mirror
