#include "schema/base/duration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace ratchetlog {
namespace {

constexpr Micros kYear = 365 * kDay + 6 * kHour;

struct TimeUnit {
  Micros length;
  std::array<std::string_view, 4> names;
};

constexpr std::array kTimeUnits{
    TimeUnit{kYear, {"y", "year", "years"}},
    TimeUnit{kYear / 12, {"M", "month", "months"}},
    TimeUnit{7 * kDay, {"w", "week", "weeks"}},
    TimeUnit{kDay, {"d", "day", "days"}},
    TimeUnit{kHour, {"h", "hr", "hour", "hours"}},
    TimeUnit{kMinute, {"min", "m", "minute", "minutes"}},
    TimeUnit{kSecond, {"s", "sec", "second", "seconds"}},
    TimeUnit{kMillisecond, {"ms", "msec"}},
    TimeUnit{1, {"us", "usec"}},
};

// Removes and returns what comes before index `stop`, or everything for npos.
std::string_view take_front(std::string_view& text, std::size_t stop) {
  const std::string_view front = text.substr(0, stop);
  text.remove_prefix(front.size());
  return front;
}

void skip_blanks(std::string_view& text) { take_front(text, text.find_first_not_of(' ')); }

}  // namespace

std::optional<Micros> parse_duration(std::string_view text) {
  skip_blanks(text);
  if (text == "0") return 0;
  if (text.empty()) return std::nullopt;

  Micros total = 0;
  while (!text.empty()) {
    const std::string_view digits = take_front(text, text.find_first_not_of("0123456789."));
    skip_blanks(text);
    const std::string_view name = take_front(text, text.find_first_of("0123456789. "));
    skip_blanks(text);

    long double amount = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), amount);
    const auto* unit = std::ranges::find_if(
        kTimeUnits, [&](const TimeUnit& each) { return std::ranges::count(each.names, name) > 0; });
    if (error != std::errc() || end != digits.end() || name.empty() || unit == kTimeUnits.end()) {
      return std::nullopt;
    }
    const long double length = amount * static_cast<long double>(unit->length);
    if (length > static_cast<long double>(1000 * kYear - total)) return std::nullopt;
    total += std::llround(length);
  }
  return total;
}

std::string format_duration(Micros duration) {
  if (duration == 0) return "0s";
  const auto* unit = std::ranges::find_if(
      kTimeUnits, [&](const TimeUnit& each) { return each.length <= kDay && duration % each.length == 0; });
  return fmt::format("{}{}", duration / unit->length, unit->names[0]);
}

}  // namespace ratchetlog
