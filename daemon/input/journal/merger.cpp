#include "daemon/input/journal/merger.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <iterator>

namespace ratchetlog::input {
namespace {

std::size_t most_open_journal_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<std::size_t>(limit.rlim_cur / 32, 1, 64);
}

std::uint64_t highest_number(const SeriesPosition& position) {
  return std::max(position.number, position.floor);
}

}  // namespace

JournalMerger::JournalMerger(InputContext& context, const ListenerConfig& config, const std::string& url)
    : losses_(context, url),
      table_(config, JournalBookmarks(context.sink, url), losses_),
      most_open_(most_open_journal_files()) {
  start_over();
}

void JournalMerger::take_changes() {
  if (must_list_) return;
  must_list_ = true;  // In case it throws.
  try {
    table_.take_changes();
  } catch (const JournalFileMoved&) {
    return;
  }
  start_over();
}

void JournalMerger::list_files() { must_list_ = true; }

void JournalMerger::start_over() {
  must_list_ = false;
  pending_ = table_.all();
  open_.clear();
  std::ranges::copy_if(pending_, std::back_inserter(open_), &JournalSeries::is_open);
  holds_last_of_.clear();
}

JournalMerger::Step JournalMerger::step(JournalEntry& entry) {
  try {
    if (must_list_) {
      table_.list_files();
      start_over();
    }
    return try_step(entry);
  } catch (const JournalFileMoved&) {
    must_list_ = true;
    return Step::kNothingYet;
  }
}

JournalMerger::Step JournalMerger::try_step(JournalEntry& entry) {
  JournalSeries* series = choose();
  if (series == nullptr) {
    report_held_back();
    with_recent_gap_.clear();
    table_.settle_vanished();
    listed_after_.clear();
    start_over();
    return Step::kEnd;
  }

  const Next& next = *series->peek();
  if (next.entry && !series->is_open()) {
    series->forget_peek();
    peek(*series);
    return Step::kNothingYet;
  }
  // What seems lost may have been written since the other files were last looked at.
  const std::uint64_t missing = numbers_missing_before(*series, next);
  if (missing > 0 || next.unreadable > 0) {
    std::uint64_t& listed_after = listed_after_[series->position().key];
    if (listed_after < std::min(next.first, next.last)) {
      listed_after = std::max(next.last, next.file->header->last);
      must_list_ = true;
      return Step::kNothingYet;
    }
  }
  const bool is_new = next.entry && !is_copy(*series, *next.entry);

  if (series->position().taken == 0 || next.unreadable > 0) report_held_back();
  if (missing > 0) note_missing(*series, next, missing);
  if (!is_new) {
    series->advance();
    table_.note_moved(*series);
    return Step::kNothingYet;
  }
  if (!series->read(entry)) losses_.damaged_fields(*next.file, next.realtime);
  const Cursor cursor = *next.entry;
  series->advance();
  table_.save(*series, cursor);
  return Step::kEntry;
}

const JournalSeries::Next* JournalMerger::peek(JournalSeries& series) {
  if (series.has_peeked()) return series.peek();
  const std::uint64_t flags = series.position().flags;
  const Next* next = series.peek();
  if (series.position().flags != flags) table_.note_moved(series);

  std::erase_if(open_, [&](const JournalSeries* each) { return each == &series || !each->is_open(); });
  // One with nothing to read is the first to be closed.
  if (series.is_open()) open_.insert(next != nullptr ? open_.end() : open_.begin(), &series);
  for (; open_.size() > most_open_; open_.pop_front()) open_.front()->close();
  return next;
}

JournalSeries* JournalMerger::choose() {
  std::erase_if(pending_, [&](JournalSeries* series) { return peek(*series) == nullptr; });
  if (pending_.empty()) return nullptr;
  JournalSeries* chosen = std::ranges::min(pending_, {}, [](JournalSeries* series) {
    return std::pair(series->peek()->realtime, series->peek()->first);
  });
  // Numbers count as missing only when no file has them, whatever the clock did.
  if (numbers_missing_before(*chosen, *chosen->peek()) > 0) {
    const JournalSeries& earliest = *chosen;
    for (JournalSeries* other : pending_) {
      if (earliest.shares_counter_with(*other) && other->peek()->first < chosen->peek()->first)
        chosen = other;
    }
  }
  JournalSeries* original = original_in_memory(*chosen);
  return original != nullptr ? original : chosen;
}

// While journald moves its entries to disk they are in both places. Those in memory go first, so that
// is_copy() knows them.
JournalSeries* JournalMerger::original_in_memory(JournalSeries& series) {
  const Next& next = *series.peek();
  if (!next.entry || series.position().has(SeriesPosition::kInMemory)) return nullptr;
  for (JournalSeries* other : table_.movable()) {
    if (other->has_vanished() || other->position().writer != series.position().writer) continue;
    other->refresh();
    const Next* theirs = peek(*other);
    if (theirs == nullptr) continue;
    if (std::ranges::count(pending_, other) == 0) pending_.push_back(other);
    if (theirs->entry && theirs->entry->identity.boot == next.entry->identity.boot &&
        theirs->entry->identity.monotonic <= next.entry->identity.monotonic)
      return other;
  }
  return nullptr;
}

const SeriesPosition& JournalMerger::furthest_on_counter(const JournalSeries& series) const {
  const SeriesPosition* furthest = &series.position();
  for (const JournalSeries* other : table_.all()) {
    if (highest_number(other->position()) > highest_number(*furthest) && series.shares_counter_with(*other))
      furthest = &other->position();
  }
  return *furthest;
}

std::uint64_t JournalMerger::numbers_missing_before(const JournalSeries& series, const Next& next) const {
  if (next.first <= highest_number(series.position()) + 1) return 0;
  return next.first - 1 - std::min(next.first - 1, highest_number(furthest_on_counter(series)));
}

// A user's file that is gone leaves a hole after nearly every entry of the system's. So the first hole is
// reported at once, and the rest together.
void JournalMerger::note_missing(JournalSeries& series, const Next& next, std::uint64_t count) {
  SeriesPosition& position = series.position();
  const bool within_file = position.taken > 0 && next.file->has_entries();
  if (within_file && !with_recent_gap_.insert(position.key).second) {
    position.unreported += count;
    return;
  }
  if (!within_file) position.note_skipped({next.first - count, next.first - 1});
  const bool perhaps_damaged = table_.has_destroyed_file(position.writer) ||
                               (next.file->has_entries() && !next.file->header->has_every_number());
  losses_.missing(position.writer, count, {furthest_on_counter(series).last.realtime, next.realtime},
                  perhaps_damaged, ", near " + next.file->path.string());
}

void JournalMerger::report_held_back() {
  for (JournalSeries* series : table_.all()) {
    SeriesPosition& position = series->position();
    if (position.unreported == 0) continue;
    losses_.missing(position.writer, std::exchange(position.unreported, 0), {.to = position.last.realtime},
                    true);
    table_.note_moved(*series);
  }
}

// journald writes to nothing else while it keeps entries in memory, so an entry on disk from that span of the
// boot is a copy. Any other series has been moved only if its last entry is found again.
bool JournalMerger::is_copy(const JournalSeries& series, const Cursor& entry) {
  const SeriesPosition& position = series.position();
  const EntryIdentity& identity = entry.identity;
  for (JournalSeries* other : table_.movable()) {
    SeriesPosition& read = other->position();
    if (other == &series || read.writer != position.writer || read.last.boot != identity.boot ||
        identity.monotonic < read.since || identity.monotonic > read.last.monotonic)
      continue;
    // Several entries may have one time.
    if (identity.monotonic == read.last.monotonic && read.has(SeriesPosition::kCopied)) continue;

    if (!read.has(SeriesPosition::kInMemory) || position.has(SeriesPosition::kInMemory)) {
      if (!other->has_vanished()) continue;
      const std::pair keys(position.key, read.key);
      if (!holds_last_of_.contains(keys)) holds_last_of_.emplace(keys, series.holds(read.last, entry));
      if (!holds_last_of_.at(keys)) continue;
    }
    if (identity == read.last) {
      read.set(SeriesPosition::kCopied, true);
      table_.note_moved(*other);
    }
    return true;
  }
  return false;
}

}  // namespace ratchetlog::input
