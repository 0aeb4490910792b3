// The names of months and weekdays.
#pragma once

#include "daemon/parse/scanner.hpp"

namespace ratchetlog {

// The month, from 1, or 0 if the text names none. English may be spelled out or shortened, in any case. Other
// languages are known by the short names that their locales give, where no two languages disagree.
int take_month_name(Scanner& text);

// In English only.
bool take_weekday_name(Scanner& text);

}  // namespace ratchetlog
