#include "daemon/input/journal/start.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "daemon/input/journal/checksum.hpp"

namespace ratchetlog::input {
namespace {

struct EntryInFile {
  const JournalFile* file;
  Cursor entry;
};

// sd-journal compares by number within a series, by monotonic time within a boot, and else by the clock.
std::optional<Cursor> last_entry_up_to(const JournalFile& file, const Cursor& limit) {
  JournalReader reader(file);
  auto entry = reader.at_or_before(limit.text);
  if (entry && entry->series == limit.series) {
    const bool number_was_used_again =
        entry->identity.boot != limit.identity.boot && entry->identity.realtime > limit.identity.realtime;
    return number_was_used_again ? std::nullopt : entry;
  }
  std::optional<Cursor> by_checksum;
  for (; entry && entry->identity.realtime == limit.identity.realtime; entry = reader.step_back()) {
    if (entry->identity == limit.identity) return entry;
    if (!by_checksum && entry->checksum <= limit.checksum) by_checksum = entry;
  }
  return by_checksum ? by_checksum : entry;
}

bool is_comparable_without_clock(const Cursor& one, const Cursor& other) {
  return one.series == other.series || one.identity.boot == other.identity.boot;
}

// The clock is the last resort: a later boot may have begun with its clock behind.
std::optional<EntryInFile> last_entry_up_to(const JournalSeries& series, const Cursor& limit) {
  std::optional<EntryInFile> by_clock;
  for (auto file = series.files().end(); file != series.files().begin();) {
    auto entry = last_entry_up_to(*--file, limit);
    if (!entry) continue;
    if (is_comparable_without_clock(*entry, limit)) return EntryInFile{&*file, std::move(*entry)};
    if (!by_clock) by_clock = EntryInFile{&*file, std::move(*entry)};
  }
  return by_clock;
}

// A journal that is kept in memory starts empty at each boot.
bool holds_one_other_boot(const std::vector<JournalSeries*>& all, const Cursor& last_read) {
  std::set<std::uint64_t> boots;
  for (const JournalSeries* series : all) {
    for (const JournalFile& file : series->files()) {
      JournalReader reader(file);
      for (const auto& entry : {reader.oldest(), reader.newest()}) {
        if (!entry) continue;
        boots.insert(entry->identity.boot);
        if (boots.size() > 1 || is_comparable_without_clock(*entry, last_read)) return false;
      }
    }
  }
  return true;
}

}  // namespace

void start_at_newest(const std::vector<JournalSeries*>& all) {
  const auto newest = std::ranges::max_element(all, {}, [](const JournalSeries* series) {
    return series->files().empty() ? 0 : series->files().back().header->last_realtime;
  });
  for (JournalSeries* series : all) {
    if (series->files().empty()) continue;
    const JournalFile& file = series->files().back();
    std::optional<Cursor> entry;
    {
      JournalReader reader(file);
      entry = reader.newest();
      if (entry && series == *newest) entry = reader.step_back();
    }
    series->start_after(file, entry);
    series->position().floor = file.header->last;
  }
}

void start_after_cursor(const std::vector<JournalSeries*>& all, const Cursor& last_read,
                        JournalLosses& losses) {
  std::vector<JournalSeries*> known = all;  // 1.0.0 read no namespace.
  std::erase_if(known, [](const JournalSeries* series) {
    return series->files().empty() || series->files().front().in_namespace;
  });
  if (holds_one_other_boot(known, last_read)) known.clear();

  bool can_go_on = false;
  for (JournalSeries* series : known) {
    SeriesPosition& position = series->position();
    const auto found = last_entry_up_to(*series, last_read);
    if (found && std::pair(found->file->header->first, found->entry.number) >=
                     std::pair(position.file_first, position.number))
      series->start_after(*found->file, found->entry);

    const JournalFile& file = series->files().front();
    const bool same_series = jenkins_hash(file.header->series_id) == last_read.series;
    const bool same_boot = found && found->entry.identity.boot == last_read.identity.boot;
    if (same_series || (same_boot && file.by_journald)) position.floor = last_read.number;
    if (same_series && !found) position.last.realtime = last_read.identity.realtime;
    can_go_on = can_go_on || same_series || (found && found->entry.identity == last_read.identity);
  }
  if (!can_go_on) losses.vanished(0, {.from = last_read.identity.realtime});
}

void set_floor(JournalSeries& series, const std::vector<JournalSeries*>& all, bool first_look) {
  SeriesPosition& position = series.position();
  if (series.files().empty() || position.file_id != 0 || position.floor != 0) return;

  bool has_own_counter = true;
  bool stands_in_for_disk = false;
  std::uint64_t highest = 0;
  for (const JournalSeries* other : all) {
    const SeriesPosition& theirs = other->position();
    stands_in_for_disk |= position.has(SeriesPosition::kInMemory) && theirs.writer == position.writer &&
                          !theirs.has(SeriesPosition::kInMemory);
    if (!series.shares_counter_with(*other)) continue;
    if (theirs.file_id != 0) return;  // That one shows how far the numbers had got.
    for (const JournalFile& file : other->files()) {
      has_own_counter = has_own_counter && other == &series && file.header->has_every_number();
      highest = std::max(highest, file.header->last);
    }
  }
  // journald removes each user's files at its own time, which leaves holes all through the older numbers.
  if (first_look || stands_in_for_disk)
    position.floor = has_own_counter ? series.files().front().header->first - 1 : highest;
}

}  // namespace ratchetlog::input
