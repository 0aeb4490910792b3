#include "verifier/sql/conditions.hpp"

#include <algorithm>

#include "schema/base/calendar.hpp"
#include "schema/filter/pattern.hpp"

namespace ratchetlog {
namespace {

bool is_ordering(int comparison) {
  return comparison == SQLITE_INDEX_CONSTRAINT_EQ || comparison == SQLITE_INDEX_CONSTRAINT_GT ||
         comparison == SQLITE_INDEX_CONSTRAINT_GE || comparison == SQLITE_INDEX_CONSTRAINT_LT ||
         comparison == SQLITE_INDEX_CONSTRAINT_LE;
}

bool is_pattern(int comparison) {
  return comparison == SQLITE_INDEX_CONSTRAINT_LIKE || comparison == SQLITE_INDEX_CONSTRAINT_GLOB ||
         comparison == SQLITE_INDEX_CONSTRAINT_REGEXP;
}

// `equal` holds all that compares as equal to the condition's value, and may hold a little more.
void bound(RowSpan& span, int comparison, RowSpan equal) {
  if (comparison != SQLITE_INDEX_CONSTRAINT_LT && comparison != SQLITE_INDEX_CONSTRAINT_LE)
    span.first = std::max(span.first, equal.first);
  if (comparison != SQLITE_INDEX_CONSTRAINT_GT && comparison != SQLITE_INDEX_CONSTRAINT_GE)
    span.last = std::min(span.last, equal.last);
}

// Times compare as text, and that text rises with the time. So a binary search finds where any text falls
// among them, be it a time or not. Times beyond the years 1 to 9999 are written as those are.
RowSpan times_around(const std::string& text) {
  const RowSpan written{*to_instant({.year = 1}), *to_instant({9999, 12, 31, 23, 59, 59, 999'999})};
  RowSpan open = written;
  while (open.first < open.last) {
    const Micros middle = open.first + (open.last - open.first) / 2;
    format_instant(middle) < text ? open.first = middle + 1 : open.last = middle;
  }
  return {open.first == written.first ? RowSpan().first : open.first,
          open.first == written.last ? RowSpan().last : open.first};
}

void add_predicate(Selection& selection, RecordPredicate more) {
  if (selection.predicate) {
    more = [first = std::move(selection.predicate), second = std::move(more)](const Record& record) {
      return first(record) && second(record);
    };
  }
  selection.predicate = std::move(more);
}

std::string_view text_of_column(const Record& record, Member column) {
  return record.text(column == Member::kHost  ? record.host
                     : column == Member::kApp ? record.app
                                              : record.message);
}

// So that the threads that check the log do the matching too.
void narrow_by_pattern(Selection& selection, Member column, int comparison, const std::string& source) {
  if (comparison == SQLITE_INDEX_CONSTRAINT_REGEXP) {
    return add_predicate(selection, [column, pattern = Pattern(source)](const Record& record) {
      return pattern.search(text_of_column(record, column)) != Pattern::Result::kNoMatch;
    });
  }
  add_predicate(selection, [column, comparison, source](const Record& record) {
    thread_local std::string text;
    text = text_of_column(record, column);
    return (comparison == SQLITE_INDEX_CONSTRAINT_LIKE ? sqlite3_strlike(source.c_str(), text.c_str(), 0)
                                                       : sqlite3_strglob(source.c_str(), text.c_str())) == 0;
  });
}

// A name with a wildcard in it also matches itself.
void narrow_by_names(std::vector<std::string>& wanted, const std::vector<std::string>& names) {
  if (wanted.empty()) wanted = names;
}

void narrow_by_logs(Selection& selection, const std::vector<std::string>& names, const LogSet& logs) {
  selection.seqs_by_log.resize(logs.members().size(), RowSpan());
  for (std::size_t index = 0; index < logs.members().size(); ++index) {
    if (std::ranges::count(names, logs.members()[index].name) == 0) selection.seqs_by_log[index].reset();
  }
}

void narrow_by_texts(Selection& selection, const SqlCondition& condition,
                     const std::vector<std::string>& texts, const LogSet& logs) {
  const int comparison = condition.comparison;
  if (comparison == kWordOperator) {
    if (!texts.front().empty()) selection.filter.words.push_back(texts.front());
  } else if (is_pattern(comparison)) {
    narrow_by_pattern(selection, condition.column, comparison, texts.front());
  } else if (condition.column == Member::kHost || condition.column == Member::kApp) {
    narrow_by_names(condition.column == Member::kHost ? selection.filter.hosts : selection.filter.apps,
                    texts);
  } else if (condition.column == Member::kLog) {
    narrow_by_logs(selection, texts, logs);
  } else if (condition.column == Member::kReceivedAt || condition.column == Member::kEventTime) {
    const auto [least, greatest] = std::ranges::minmax_element(texts);
    bound(condition.column == Member::kReceivedAt ? selection.scope.times : selection.event_times, comparison,
          {times_around(*least).first, times_around(*greatest).last});
  }
}

// Nothing unless there are some, and all have that type. SQLite converts the others in ways of its own.
template <typename Type>
std::optional<std::vector<Type>> values_as(const SqlCondition& condition) {
  std::vector<Type> values;
  for (const SqlCondition::Value& value : condition.values) {
    const auto* typed = std::get_if<Type>(&value);
    if (typed == nullptr) return std::nullopt;
    values.push_back(*typed);
  }
  return values.empty() ? std::nullopt : std::optional(std::move(values));
}

}  // namespace

bool can_narrow_by(Member column, int comparison) {
  switch (column) {
    case Member::kSeq:
    case Member::kReceivedAt:
    case Member::kEventTime: return is_ordering(comparison);
    case Member::kHost:
    case Member::kApp: return comparison == SQLITE_INDEX_CONSTRAINT_EQ || is_pattern(comparison);
    case Member::kMessage: return comparison == kWordOperator || is_pattern(comparison);
    case Member::kLog: return comparison == SQLITE_INDEX_CONSTRAINT_EQ;
    default: return false;
  }
}

RowSpan seqs_allowed_by(const std::vector<SqlCondition>& conditions, RowSpan seqs) {
  for (const SqlCondition& condition : conditions) {
    const auto numbers = condition.column == Member::kSeq ? values_as<std::int64_t>(condition) : std::nullopt;
    if (numbers) bound(seqs, condition.comparison, {std::ranges::min(*numbers), std::ranges::max(*numbers)});
  }
  return seqs;
}

Selection narrowed(Selection selection, const std::vector<SqlCondition>& conditions, const LogSet& logs) {
  selection.scope.seqs = seqs_allowed_by(conditions, selection.scope.seqs);
  for (const SqlCondition& condition : conditions) {
    if (const auto texts = values_as<std::string>(condition))
      narrow_by_texts(selection, condition, *texts, logs);
  }
  // Conditions that exclude each other leave nothing to read.
  if (selection.scope.times.first > selection.scope.times.last ||
      selection.scope.seqs.first > selection.scope.seqs.last) {
    selection.seqs_by_log.assign(logs.members().size(), std::nullopt);
  }
  return selection;
}

}  // namespace ratchetlog
