// Reading rows a page at a time, and on past damage. For StoreQueries alone.
#pragma once

#include "schema/store/queries.hpp"

namespace ratchetlog::paging {

inline constexpr std::size_t kPageRows = 4096;
inline constexpr std::size_t kPageBytes = 1 << 20;

// More rows than one damaged page of the file can hold.
inline constexpr int kSingleSteps = 1024;

inline std::size_t text_size(const Record& record) {
  return record.raw.size() + record.peer.size() + record.sd.size();
}

// Runs `read`, and gives an empty result if the file turns out to be damaged.
template <typename Read>
auto unless_damaged(Read read) -> decltype(read()) {
  try {
    return read();
  } catch (const SqliteError& error) {
    if (!error.is_damage()) throw;
    return {};
  }
}

// SQLite refuses a page with a bad cell only when it loads it, and uses it from then on. Unless such pages
// are dropped, what a read finds depends on what its connection has read before. Never drop them between the
// pages of one span: reading could then get past the damage only one row id at a time.
inline void forget_damaged_pages(Database& database) { sqlite3_db_release_memory(database.get()); }

template <typename Read>
auto unless_damaged_leaving_no_trace(Database& database, Read read) -> decltype(read()) {
  auto result = unless_damaged([&] { return std::optional(read()); });
  if (!result) forget_damaged_pages(database);
  return std::move(result).value_or(decltype(read()){});
}

inline std::optional<RowSpan> after(std::int64_t id, RowSpan span) {
  return id < span.last ? std::optional(RowSpan{id + 1, span.last}) : std::nullopt;
}

// The id of the current row, unless it lies outside `span`, as it can in a doctored b-tree.
inline std::optional<std::int64_t> id_within(const Statement& select, RowSpan span) {
  const std::int64_t id = Row(select).integer();
  return span.contains(id) ? std::optional(id) : std::nullopt;
}

inline bool can_start_reading(Statement& select, RowSpan span) {
  return unless_damaged([&] {
    const bool readable = !select.bind(span.first).bind(span.last).step() || id_within(select, span);
    select.reset();
    return readable;
  });
}

// Finds where reading can go on after `span.first` failed: row by row at first, then in doubling strides.
inline RowSpan unreadable_stretch(Statement& select, RowSpan span) {
  RowSpan skipped = RowSpan::only(span.first);
  std::uint64_t stride = 1;
  for (int step = 0; skipped.last < span.last && !can_start_reading(select, {skipped.last + 1, span.last});
       ++step) {
    if (step >= kSingleSteps && stride < std::uint64_t{1} << 62) stride *= 2;
    const std::uint64_t left =
        static_cast<std::uint64_t>(span.last) - static_cast<std::uint64_t>(skipped.last);
    skipped.last += static_cast<std::int64_t>(std::min(stride, left));
  }
  return skipped;
}

// `add_row` appends the current row to the page, and returns the memory that the page now takes.
template <typename Item, typename AddRow>
Page<Item> read_page(Statement& select, RowSpan span, AddRow add_row) {
  Page<Item> page{.rest = span};
  const bool read_cleanly = unless_damaged([&] {
    select.bind(span.first).bind(span.last);
    for (std::size_t bytes = 0; page.rest && page.rows.size() < kPageRows && bytes < kPageBytes;) {
      if (!select.step()) {
        page.rest.reset();
        break;
      }
      const auto id = id_within(select, *page.rest);
      if (!id) return false;
      bytes = add_row(page);
      page.rest = after(*id, span);
    }
    return true;
  });
  select.reset();
  if (!read_cleanly) {
    page.unreadable = unreadable_stretch(select, *page.rest);
    page.rest = after(page.unreadable->last, span);
  }
  return page;
}

}  // namespace ratchetlog::paging
