// Splits a date and time that someone typed or pasted into its parts, which may come in any order.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// As written: nothing here is yet known to exist or to agree.
struct TimeParts {
  std::optional<int> year;
  std::optional<int> month;
  std::optional<int> day;
  std::optional<int> days_from_today;  // For "yesterday" and the like.
  std::optional<int> weekday;          // 0 is Monday.
  std::optional<int> hour;             // Of 24.
  int minute = 0;
  int second = 0;
  int micro = 0;
  std::optional<Micros> offset;
  std::string zone;  // An abbreviation or a name such as Europe/Berlin, in its own letter case.
};

// Nothing if the text has anything else in it, has a part twice, or could be read in two ways.
std::optional<TimeParts> split_time(std::string_view text);

}  // namespace ratchetlog
