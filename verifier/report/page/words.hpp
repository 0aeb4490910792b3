// Numbers, times and labels as the page writes them.
#pragma once

#include "schema/source/row_span.hpp"
#include "verifier/report/data/time_span.hpp"
#include "verifier/report/page/html.hpp"
#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog {

// 1,234,567
std::string with_commas(std::int64_t number);

// "1 entry", "1,200 entries"
std::string amount_of(std::int64_t count, std::string_view one, std::string_view many);
inline std::string entry_count(std::int64_t count) { return amount_of(count, "entry", "entries"); }

// "record 7", "records 7 to 9": without commas, as `show --seq` takes them.
std::string numbered(std::string_view noun, RowSpan span);

// 2026-03-04 14:00:00 UTC, on one line.
Html moment(Micros time);

// Both ends, with the date once if they share it.
Html moments(TimeSpan span);

// The label of a trust level, beside a sample of the pattern that the timeline draws it with.
Html trust_badge(Trust trust);

}  // namespace ratchetlog
