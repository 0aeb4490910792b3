// The names of months and weekdays.
#pragma once

#include <string_view>

#include "daemon/parse/scanner.hpp"
#include "schema/base/calendar.hpp"

namespace ratchetlog {

// The month, from 1, or 0 if the text names none. English may be spelled out or shortened, in any case. Other
// languages are known by the short names that their locales give, where no two languages disagree.
int take_month_name(Scanner& text);

// From 1 for Monday, or 0. In English only.
int take_weekday_name(Scanner& text);

// Whether the line begins with the name of a weekday on which that date did not fall.
bool contradicts_weekday(std::string_view line, const CivilTime& date);

}  // namespace ratchetlog
