// Stores that stay open between flushes, for a feed that flushes many times a second.
#include <thread>

#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::mirror {
namespace {

constexpr Micros kLeastTimeOpen = kSecond;

// A check of more would hold up the next flush for long.
constexpr std::int64_t kMaxUncheckedRecords = 65536;

}  // namespace

std::size_t Mirror::count_open_logs() const {
  const auto is_open = [](const auto& entry) { return entry.second.open.has_value(); };
  return static_cast<std::size_t>(std::ranges::count_if(logs_, is_open));
}

// Stores that were opened together are not checked together, which would hold up the flushes for long.
std::optional<Micros> Mirror::check_open_stores(Micros budget) {
  static const std::size_t processors = std::max(std::thread::hardware_concurrency(), 1U);
  const Micros began_at = clock_.since_boot();
  const auto due_at = [&](const WatchedLog* log) {
    const bool is_full = log->open->unchecked_records >= kMaxUncheckedRecords;
    return is_full ? 0 : log->open->since + kLeastTimeOpen;
  };
  if (packing_.is_busy()) take_packing_results();
  for (;;) {
    std::vector<WatchedLog*> due;
    for (auto& [identity, log] : logs_) {
      if (log.open) due.push_back(&log);
    }
    if (due.empty()) return std::nullopt;
    const std::size_t most = std::min(processors, due.size());
    std::ranges::partial_sort(due, due.begin() + static_cast<std::ptrdiff_t>(most), {}, due_at);
    std::size_t count = 0;
    while (count < most && due_at(due[count]) <= began_at &&
           (due_at(due[count]) == 0 || count < checks_.allowed(began_at)))
      ++count;
    if (count == 0)
      return std::max<Micros>(std::max(due_at(due[0]), checks_.next_at()) - clock_.since_boot(), 0);
    due.resize(count);
    write(due, Check::kNow);
    checks_.use(count, began_at);
    pack_and_expire();  // While these are closed.
    if (clock_.since_boot() - began_at >= budget) return 0;
  }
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
