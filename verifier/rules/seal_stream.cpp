#include "verifier/rules/seal_stream.hpp"

#include "schema/log/chain/handover.hpp"
#include "schema/log/chain/step_keys.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMostSealsPerPage = 256;

std::int64_t last_number_of(const PinnedStore& pinned) {
  return pinned.end().newest_seal ? pinned.end().newest_seal->seal.number : RowSpan().last;
}

}  // namespace

SealStream::SealStream(const std::vector<PinnedStore*>& pinned_stores, KeySuccession keys, Wanted wanted,
                       const ReadAhead::Resources& resources, std::int64_t from)
    : pinned_stores_(pinned_stores),
      keys_(std::move(keys)),
      wanted_(wanted),
      ahead_(resources),
      next_number_(from) {
  start_at(from);
}

void SealStream::start_at(std::int64_t number) {
  ahead_.forget();
  cursors_.clear();
  waiting_.clear();
  for (std::size_t order = 0; order < pinned_stores_.size(); ++order) {
    PinnedStore* pinned = pinned_stores_[order];
    const std::int64_t last = last_number_of(*pinned);
    Cursor cursor{
        order, pinned, last, {.rest = number <= last ? std::optional(RowSpan{number, last}) : std::nullopt}};
    if (pinned->may_grow()) {
      cursors_.push_back(std::move(cursor));
    } else if (number <= last) {
      const auto first = pinned->source().read([](LogQueries& store) { return store.oldest_seal(); });
      waiting_.emplace(first ? first->seal.number : RowSpan().first, std::move(cursor));
    }
  }
}

SealRow* SealStream::peek(Cursor& cursor) const {
  Page<SealRow>& page = cursor.page;
  while (cursor.position == page.rows.size()) {
    if (!page.rest) return nullptr;
    const RowSpan rest = *page.rest;
    page =
        cursor.pinned->source().read([&](LogQueries& store) { return store.seals(rest, cursor.page_size); });
    cursor.page_size = std::min(2 * cursor.page_size, kMostSealsPerPage);
    if (page.unreadable) page.rows.push_back({.seal = {.number = page.unreadable->last}, .sound = false});
    if (wanted_ == Wanted::kClosingSeals)
      std::erase_if(page.rows, [](const SealRow& row) { return !row.seal.closes(); });
    cursor.position = 0;
  }
  return &page.rows[cursor.position];
}

std::optional<SealGroup> SealStream::next() {
  // A prune has moved a store's pin, so what was read ahead may lack that store's copies.
  const auto has_moved = [](const Cursor& cursor) { return last_number_of(*cursor.pinned) > cursor.last; };
  if (next_number_ && std::ranges::any_of(cursors_, has_moved)) start_at(*next_number_);

  std::optional<SealGroup> group = ahead_.next([this] { return gather(); }, keys_);
  if (!group) return std::nullopt;
  next_number_ = group->number < RowSpan().last ? std::optional(group->number + 1) : std::nullopt;
  for (const SealCopy& copy : group->copies) {
    if (last_number_of(*copy.pinned) == group->number) copy.pinned->source().release_idle_readers();
  }
  authenticate(*group);
  return group;
}

std::optional<std::int64_t> SealStream::lowest_number() {
  std::erase_if(cursors_, [](const Cursor& cursor) {
    return !cursor.pinned->may_grow() && !cursor.page.rest && cursor.position == cursor.page.rows.size();
  });
  std::optional<std::int64_t> lowest;
  const auto look_at = [&](Cursor& cursor) {
    const SealRow* row = peek(cursor);
    if (row != nullptr && (!lowest || row->seal.number < *lowest)) lowest = row->seal.number;
  };
  std::ranges::for_each(cursors_, look_at);
  while (!waiting_.empty() && (!lowest || waiting_.begin()->first <= *lowest)) {
    Cursor cursor = std::move(waiting_.extract(waiting_.begin()).mapped());
    look_at(cursor);
    const auto place = std::ranges::upper_bound(cursors_, cursor.order, {}, &Cursor::order);
    cursors_.insert(place, std::move(cursor));
  }
  return lowest;
}

std::optional<SealGroup> SealStream::gather() {
  const std::optional<std::int64_t> lowest = lowest_number();
  if (!lowest) return std::nullopt;

  SealGroup group{.number = *lowest};
  for (Cursor& cursor : cursors_) {
    SealRow* row = peek(cursor);
    if (row == nullptr || row->seal.number != group.number) continue;
    group.copies.push_back({cursor.pinned, std::move(*row)});
    ++cursor.position;
  }
  return group;
}

std::optional<std::int64_t> SealStream::farthest(std::int64_t from,
                                                 const std::function<bool(const Seal&)>& may_reach) {
  std::optional<std::int64_t> found;
  for (PinnedStore* pinned : pinned_stores_) {
    std::int64_t low = found.value_or(from - 1) + 1;
    // A segment knows its last seal without unpacking anything.
    const auto& last = pinned->end().newest_seal;
    if (!pinned->may_grow() && last && last->seal.number >= low && may_reach(last->seal)) {
      found = last->seal.number;
      continue;
    }
    for (std::int64_t high = std::min(last_number_of(*pinned), kMaxOrdinal); low <= high;) {
      const std::int64_t middle = low + (high - low) / 2;
      const auto row = pinned->source().read([&](LogQueries& store) { return store.oldest_seal(middle); });
      if (row && row->sound && row->seal.number <= high && may_reach(row->seal)) {
        found = row->seal.number;
        low = *found + 1;
      } else {
        high = middle - 1;
      }
    }
  }
  return found;
}

// The search reads seals unchecked. A doctored one can spoil the leap, but cannot lengthen it.
std::optional<SealGroup> SealStream::leap(const Seal& last, const std::function<bool(const Seal&)>& may_reach,
                                          std::optional<std::int64_t> aim) {
  if (last.number < no_leap_before_) return std::nullopt;
  const auto holds_aim = [&](PinnedStore* pinned) {
    const auto row = pinned->source().read([&](LogQueries& store) { return store.seal(*aim); });
    return row && row->sound && *aim <= last_number_of(*pinned) && may_reach(row->seal);
  };
  const bool takes_aim = aim > last.number + 1 && std::ranges::any_of(pinned_stores_, holds_aim);
  // Behind a backlog each seal starts a run, and a search for each would cost far more than checking it.
  const auto run_ends_at_once = [&](PinnedStore* pinned) {
    const auto row = pinned->source().read([&](LogQueries& store) { return store.seal(last.number + 2); });
    return row && row->sound && row->seal.run > last.number && !may_reach(row->seal);
  };
  if (!takes_aim && std::ranges::any_of(pinned_stores_, run_ends_at_once)) return std::nullopt;
  const auto target = takes_aim ? aim : farthest(last.number + 2, may_reach);
  if (!target) return std::nullopt;
  no_leap_before_ = *target;

  // An idle closing seal does not say which step key is in force, so the walk takes it from an earlier one.
  const auto is_idle_there = [&](PinnedStore* pinned) {
    const auto row = pinned->source().read([&](LogQueries& store) { return store.seal(*target); });
    return row && keeps_step_key(row->seal);
  };
  const std::int64_t short_by =
      std::ranges::any_of(pinned_stores_, is_idle_there) ? *target % kSealsPerStepLink : 0;
  if (*target - short_by <= last.number + 1) return std::nullopt;
  SealStream ahead(pinned_stores_, keys_, wanted_, ahead_.resources(), *target - short_by);
  std::optional<SealGroup> group = ahead.next();
  if (!group || !group->authentic() || !may_reach(group->seal()) || keeps_step_key(group->seal()))
    return std::nullopt;
  ahead.no_leap_before_ = *target;
  ahead_.forget();
  *this = std::move(ahead);
  return group;
}

// In a slice, or after a leap or a hole, the seals that name the present key were not seen.
void SealStream::follow_lineage(const SealCopy& copy) {
  const std::int64_t period = copy.row.seal.period;
  for (const KeyRow& row :
       copy.pinned->source().read([&](LogQueries& store) { return lineage_of(store, period); })) {
    // If a handover does not hold, the seals under that key will not either, and are reported.
    const LogKeyPtr known = keys_.key_for(row.file.first_period());
    if (known && known->file().first_period() < row.file.first_period())
      static_cast<void>(follow_handover(keys_, row));
  }
}

void SealStream::authenticate(SealGroup& group) {
  for (SealCopy& copy : group.copies) {
    if (!copy.row.sound) continue;
    LogKeyPtr key = keys_.key_for(copy.row.seal.period);
    if (key) {
      copy.hash = key == copy.precheck.key ? copy.precheck.hash
                                           : key->authenticate(copy.row.seal, copy.row.signature);
    }
    if (key && !copy.hash && lineage_lookups_left_ > 0) {
      --lineage_lookups_left_;
      follow_lineage(copy);
      key = keys_.key_for(copy.row.seal.period);
      copy.hash = key->authenticate(copy.row.seal, copy.row.signature);
    }
    if (copy.hash && !group.key) group.key = key;
  }
  const auto authentic =
      std::ranges::find_if(group.copies, [](const SealCopy& copy) { return copy.hash.has_value(); });
  if (authentic == group.copies.end()) return;
  std::rotate(group.copies.begin(), authentic, authentic + 1);

  if (group.seal().extensions.successor) {
    const auto candidate = group.copies.front().pinned->claimed_key(group.seal().next_period());
    group.bad_successor = keys_.follow(group.seal(), *group.key, candidate);
  }
}

}  // namespace ratchetlog
