#include "schema/base/calendar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace ratchetlog {
namespace {

constexpr Micros kStartOfYear1 = -62'135'596'800 * kSecond;
constexpr Micros kEndOfYear9999 = 253'402'300'800 * kSecond - 1;

constexpr bool within(int value, int least, int most) { return least <= value && value <= most; }

}  // namespace

std::optional<Micros> to_instant(const CivilTime& utc) {
  if (!within(utc.year, 1, 9999) || !within(utc.month, 1, 12) || !within(utc.day, 1, 31) ||
      !within(utc.hour, 0, 23) || !within(utc.minute, 0, 59) || !within(utc.second, 0, 60) ||
      !within(utc.micro, 0, 999'999)) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(utc.year) / utc.month / utc.day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDay + utc.hour * kHour +
         utc.minute * kMinute + utc.second * kSecond + utc.micro;
}

CivilTime to_civil(Micros instant) {
  const std::chrono::sys_time<std::chrono::microseconds> time{
      std::chrono::microseconds(std::clamp(instant, kStartOfYear1, kEndOfYear9999))};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const Micros of_day = (time - midnight).count();
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .hour = static_cast<int>(of_day / kHour),
          .minute = static_cast<int>(of_day % kHour / kMinute),
          .second = static_cast<int>(of_day % kMinute / kSecond),
          .micro = static_cast<int>(of_day % kSecond)};
}

std::string format_instant(Micros instant) {
  const CivilTime t = to_civil(instant);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", t.year, t.month, t.day, t.hour, t.minute,
                     t.second, t.micro);
}

std::string format_for_people(Micros instant) {
  const CivilTime t = to_civil(instant);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02} UTC", t.year, t.month, t.day, t.hour, t.minute,
                     t.second);
}

}  // namespace ratchetlog
