#include "daemon/input/journal/series.hpp"

#include <algorithm>
#include <tuple>

namespace ratchetlog::input {

const JournalFile* JournalSeries::current_file() const {
  const auto found = std::ranges::find_if(files_, [&](const JournalFile& file) { return is_current(file); });
  return found != files_.end() ? &*found : nullptr;
}

std::uint64_t JournalSeries::unread() const {
  std::uint64_t count = 0;
  for (const JournalFile& file : files_) {
    if (is_current(file)) {
      count += file.header->entries - std::min(file.header->entries, position_.taken);
    } else if (file.header->first > position_.file_first) {
      count += file.header->entries;
    }
  }
  return count;
}

void JournalSeries::set_files(std::vector<JournalFile> files) {
  if (!has_vanished()) unread_when_vanished_ = unread();
  const auto before = current_file() != nullptr ? std::optional(*current_file()) : std::nullopt;
  forget_peek();
  files_.clear();
  empty_file_.reset();

  // Of two copies of a file, the fuller one is kept.
  std::ranges::sort(files, {}, [](const JournalFile& file) {
    return std::tuple(file.header->first, file.header->file_id, file.is_cut_short(), ~file.header->entries);
  });
  for (JournalFile& file : files) {
    series_id_ = file.header->series_id;
    position_.writer = file.writer;
    position_.set(SeriesPosition::kByJournald, file.by_journald);
    position_.set(SeriesPosition::kInMemory, file.in_memory);
    if (!file.has_entries()) {
      if (!empty_file_ || !file.rotated) empty_file_ = std::move(file);
    } else if (files_.empty() || files_.back().header->file_id != file.header->file_id) {
      files_.push_back(std::move(file));
    }
  }
  if (empty_file_ || unread() > 0 || (!files_.empty() && !files_.back().rotated))
    position_.set(SeriesPosition::kFinished, false);

  // A reader opens its path again after an error. And reading what is mapped beyond a file's end would kill
  // the process.
  const JournalFile* current = current_file();
  if (current == nullptr || !before || current->inode != before->inode || current->path != before->path ||
      current->is_cut_short() || current->header->entries < position_.taken || !refusal_.empty())
    close();
}

bool JournalSeries::refresh() {
  if (files_.empty()) return false;
  JournalFile file = files_.back();
  file.read_header();
  const JournalFile& before = files_.back();
  if (!file.header || file.inode != before.inode || file.is_cut_short() || !refusal_.empty() ||
      file.header->file_id != before.header->file_id || file.header->entries < before.header->entries)
    return false;
  files_.back() = std::move(file);
  if (!next_ || !next_->entry) forget_peek();
  return true;
}

void JournalSeries::forget_peek() {
  next_.reset();
  at_end_ = false;
}

// journald has one counter for all its files. But what it keeps in memory is numbered anew at each boot, so
// the files on disk explain nothing there.
bool JournalSeries::shares_counter_with(const JournalSeries& other) const {
  if (this == &other || (!series_id_.empty() && series_id_ == other.series_id_)) return true;
  return position_.writer == other.position_.writer && position_.has(SeriesPosition::kByJournald) &&
         other.position_.has(SeriesPosition::kByJournald) && !position_.has(SeriesPosition::kInMemory);
}

const JournalSeries::Next* JournalSeries::peek() {
  if (has_peeked()) return next_ ? &*next_ : nullptr;

  const bool lost_current = current_file() == nullptr;
  if (lost_current && position_.last.realtime != 0 && !files_.empty() &&
      files_.back().header->first < position_.file_first &&
      files_.back().header->last_realtime > position_.last.realtime)
    rewind_into(files_.back());

  for (const JournalFile& file : files_) {
    if (!is_current(file)) {
      // After a power cut, a new file may begin with numbers that were read from the lost end of the last.
      const std::uint64_t first = file.header->first;
      if (first < position_.file_first || (first == position_.file_first && !lost_current)) continue;
      begin_file(file);
    }
    next_ = next_in(file);
    if (next_) return &*next_;
  }
  if (empty_file_ && empty_file_->header->first == 0 && empty_file_->header->last > position_.number) {
    const std::uint64_t last = empty_file_->header->last;
    return &next_.emplace(Next{.file = &*empty_file_, .first = last + 1, .last = last, .realtime = 0});
  }

  at_end_ = true;
  if (!files_.empty() && files_.back().rotated) {
    close();
    position_.set(SeriesPosition::kFinished, !empty_file_);
  }
  return nullptr;
}

void JournalSeries::begin_file(const JournalFile& file) {
  // Between journald's files, numbers that went to its other files are nearly always left out.
  if (position_.file_id == 0 || !file.by_journald)
    position_.note_skipped({position_.number + 1, file.header->first - 1});
  close();
  position_.file_id = file.header->file_id;
  position_.file_first = file.header->first;
  position_.taken = 0;
  position_.set(SeriesPosition::kAtEntry, false);
}

void JournalSeries::open_file(const JournalFile& file) {
  reader_ = std::make_unique<JournalReader>(file);
  refusal_ = reader_->refusal();
  if (!refusal_.empty()) return;

  const SeriesPosition::Range whole_file{position_.file_first, position_.file_first};
  if (position_.taken > 0 && std::erase(position_.skipped, whole_file) > 0) {
    position_.taken = 0;  // It was refused, and has since been completed or understood.
  } else if (position_.has(SeriesPosition::kAtEntry) &&
             file.header->last_realtime > position_.last.realtime) {
    const auto entry = reader_->at_number(position_.number);
    if (entry ? entry->identity != position_.last : file.header->last < position_.number) rewind_into(file);
  }
}

// The file was restored from a copy and written to again, so its numbers no longer say what has been read.
void JournalSeries::rewind_into(const JournalFile& file) {
  std::optional<Cursor> last_read;
  {
    close();
    JournalReader reader(file);
    for (auto entry = reader.oldest(); entry && entry->identity.realtime <= position_.last.realtime;
         entry = reader.step())
      last_read = entry;
  }
  losses_.replaced(file, {.from = position_.last.realtime});
  start_after(file, last_read);
  reader_ = std::make_unique<JournalReader>(file);
}

std::optional<JournalSeries::Next> JournalSeries::next_in(const JournalFile& file) {
  const JournalHeader& header = *file.header;
  if (!reader_) {
    const bool may_differ = position_.has(SeriesPosition::kAtEntry)
                                ? header.last_realtime > position_.last.realtime
                                : position_.has_skipped(header.first);
    if (position_.taken >= header.entries && !may_differ) return std::nullopt;
    open_file(file);
  }
  if (position_.taken >= header.entries) return std::nullopt;

  const std::uint64_t after = position_.taken > 0 ? position_.number : header.first - 1;
  const std::uint64_t left = header.entries - position_.taken;
  auto entry = reader_->next_in(after, header.last);
  if (!entry) return Next{&file, after + 1, std::max(after, header.last), header.last_realtime, left};

  const std::uint64_t number = entry->number;
  const std::uint64_t unreadable = header.has_every_number() ? number - after - 1 : 0;
  const std::uint64_t realtime = entry->identity.realtime;
  return Next{&file, number - unreadable, number, realtime, unreadable, std::move(entry)};
}

void JournalSeries::advance() {
  const Next next = *std::exchange(next_, std::nullopt);
  if (next.unreadable > 0) {
    losses_.unreadable(*next.file, next.unreadable, {position_.last.realtime, next.realtime}, refusal_);
    if (!refusal_.empty() && position_.taken == 0)
      position_.note_skipped({position_.file_first, position_.file_first});
  }
  if (next.file->has_entries()) position_.taken += next.unreadable + (next.entry ? 1 : 0);
  position_.number = next.last;
  if (position_.floor <= position_.number) position_.floor = 0;
  position_.set(SeriesPosition::kAtEntry, next.entry.has_value());
  if (!next.entry) return;

  const EntryIdentity& identity = next.entry->identity;
  if (identity.boot != position_.last.boot || position_.has(SeriesPosition::kCopied))
    position_.since = identity.monotonic;
  position_.last = identity;
  position_.set(SeriesPosition::kCopied, false);
}

void JournalSeries::start_after(const JournalFile& file, const std::optional<Cursor>& entry) {
  const JournalHeader& header = *file.header;
  close();
  forget_peek();
  position_.file_id = header.file_id;
  position_.file_first = header.first;
  position_.number = entry ? entry->number : header.first - 1;
  position_.set(SeriesPosition::kAtEntry, entry.has_value());
  position_.taken = 0;
  position_.since = 0;
  if (!entry) return;

  position_.last = entry->identity;
  if (header.has_every_number()) {
    position_.taken = entry->number - header.first + 1;
  } else if (file.rotated && entry->number == header.last) {
    position_.taken = header.entries;
  } else {
    JournalReader reader(file);
    for (auto each = reader.oldest(); each && each->number <= entry->number; each = reader.step())
      ++position_.taken;
  }
}

bool JournalSeries::holds(const EntryIdentity& wanted, const Cursor& neighbour) const {
  return std::ranges::any_of(files_, [&](const JournalFile& file) {
    JournalReader reader(file);
    auto entry = reader.at_or_after(neighbour.in_same_boot(wanted.monotonic));
    while (entry && entry->identity != wanted && entry->identity.monotonic == wanted.monotonic)
      entry = reader.step();
    return entry && entry->identity == wanted;
  });
}

}  // namespace ratchetlog::input
