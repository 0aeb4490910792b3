#include "verifier/query/search.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace ratchetlog {
namespace {

constexpr std::size_t kMostBytesHeld = 8 << 20;

using ProgressStarter = std::function<ProgressSink(std::uint64_t total)>;

// Shows the checks of several logs as one. Logs are weighed alike, since their sizes are not known at first.
class JointProgress : public std::enable_shared_from_this<JointProgress> {
 public:
  JointProgress(ProgressStarter begin, std::size_t logs) : begin_(std::move(begin)), parts_(logs) {}

  ProgressStarter starter_for(std::size_t log) {
    return [self = shared_from_this(), log](std::uint64_t total) -> ProgressSink {
      return [self, log, total, sink = self->joint_sink()](std::uint64_t reached, std::uint64_t count) {
        const double share = static_cast<double>(std::min(reached, total)) /
                             static_cast<double>(std::max<std::uint64_t>(total, 1));
        self->update(*sink, log, {static_cast<std::uint64_t>(share * kStepsPerLog), count});
      };
    };
  }

 private:
  static constexpr std::uint64_t kStepsPerLog = 1000;

  struct Part {
    std::uint64_t reached = 0;
    std::uint64_t count = 0;
  };

  // It lasts for as long as some check does.
  std::shared_ptr<ProgressSink> joint_sink() {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<ProgressSink> sink = sink_.lock();
    if (!sink) sink_ = sink = std::make_shared<ProgressSink>(begin_(kStepsPerLog * parts_.size()));
    return sink;
  }

  void update(const ProgressSink& sink, std::size_t log, Part part) {
    const std::lock_guard lock(mutex_);
    sum_ = {sum_.reached - parts_[log].reached + part.reached, sum_.count - parts_[log].count + part.count};
    parts_[log] = part;
    if (sink) sink(sum_.reached, sum_.count);
  }

  ProgressStarter begin_;
  std::mutex mutex_;
  std::weak_ptr<ProgressSink> sink_;
  std::vector<Part> parts_;
  Part sum_;
};

template <typename Work>
void until_cancelled(const Work& work) {
  try {
    work();
  } catch (const SearchCancelled&) {
    return;
  }
}

}  // namespace

Search::Search(const LogSet& logs, const Selection& selection, const SearchControl& control)
    : time_(selection.time) {
  const std::size_t count = logs.members().size();
  const auto progress = count > 1 && control.begin_progress
                            ? std::make_shared<JointProgress>(control.begin_progress, count)
                            : nullptr;
  Selection own = selection;
  own.seqs_by_log.clear();
  SearchControl own_control = control;
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<RowSpan> seqs =
        selection.seqs_by_log.empty() ? RowSpan() : selection.seqs_by_log.at(index);
    if (!seqs || !seqs->overlaps(selection.scope.seqs)) continue;
    own.scope.seqs = {std::max(seqs->first, selection.scope.seqs.first),
                      std::min(seqs->last, selection.scope.seqs.last)};
    if (progress) own_control.begin_progress = progress->starter_for(index);
    logs_.emplace_back(logs, index, own, own_control, is_cancelled_);
  }
}

void Search::start(MergedEntries& merged, const LogReader& read) {
  for (LogSearch& log : logs_) {
    merged.add([&log, read](const FoundSink& sink) { until_cancelled([&] { read(log, sink); }); });
  }
}

void Search::merge(MergedEntries::Order order, const LogReader& read, const FoundSink& sink) {
  const FoundSink unless_cancelled = [&](const FoundEntry& entry) {
    if (!is_cancelled_) sink(entry);
  };
  if (logs_.size() == 1) return until_cancelled([&] { read(logs_.front(), unless_cancelled); });
  MergedEntries merged(time_, order);
  try {
    start(merged, read);
    while (const KeptEntry* entry = merged.next()) unless_cancelled(entry->view());
  } catch (...) {
    cancel();
    throw;
  }
}

void Search::oldest_first(const FoundSink& sink) {
  merge(MergedEntries::Order::kOldestFirst, &LogSearch::oldest_first, sink);
}

void Search::newest_first(std::optional<std::int64_t> limit, const FoundSink& sink) {
  std::int64_t taken = 0;
  merge(
      MergedEntries::Order::kNewestFirst,
      [limit](LogSearch& log, const FoundSink& own) { log.newest_first(limit, own); },
      [&](const FoundEntry& entry) {
        if (!limit || taken++ < *limit) sink(entry);
      });
}

// They are found newest first. If there are too many to hold until the oldest is found, they are read again.
void Search::last(std::int64_t limit, const FoundSink& sink) {
  std::vector<KeptEntry> held;
  std::size_t bytes = 0;
  std::map<std::size_t, RowSpan> found;
  newest_first(limit, [&](const FoundEntry& entry) {
    found.try_emplace(entry.log_index, RowSpan::only(entry.seq)).first->second.first = entry.seq;
    if (bytes <= kMostBytesHeld) bytes += held.emplace_back(entry).memory();
  });
  if (bytes <= kMostBytesHeld) {
    for (; !held.empty() && !is_cancelled_; held.pop_back()) sink(held.back().view());
    return;
  }
  held.clear();
  const auto read_again = [&found](LogSearch& log, const FoundSink& own) {
    if (const auto seqs = found.find(log.log_index()); seqs != found.end()) log.read_again(seqs->second, own);
  };
  merge(MergedEntries::Order::kOldestFirst, read_again, sink);
}

Counts Search::count(const std::vector<CountKey>& keys) {
  // A merge in which no entry flows gives each log its thread.
  Counts sum;
  std::mutex mutex;
  const auto count_one = [&](LogSearch& log, const FoundSink&) {
    Counts own;
    log.count(keys, own);
    const std::lock_guard lock(mutex);
    for (const auto& [values, count] : own) sum[values] += count;
  };
  merge(MergedEntries::Order::kOldestFirst, count_one, {});
  return sum;
}

const KeptEntry* Search::next() {
  if (!pulled_) start(pulled_.emplace(time_, MergedEntries::Order::kOldestFirst), &LogSearch::oldest_first);
  return pulled_->next();
}

void Search::stop_pulling() {
  if (!pulled_) return;
  cancel();
  pulled_.reset();
}

void Search::report_to(SearchOutcome& outcome) {
  stop_pulling();
  for (LogSearch& log : logs_) {
    for (const std::string& note : log.index_notes()) outcome.warn(log.log_index(), note);
    outcome.add(log.log_index(), log.verification().report(), log.undecided());
  }
}

}  // namespace ratchetlog
