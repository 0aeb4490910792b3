#include "schema/base/typed_time.hpp"

#include <cstdlib>
#include <ctime>
#include <set>

#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) { skip_blanks(); }

  bool done() const { return rest_.empty(); }
  bool at_digit() const { return !done() && rest_.front() >= '0' && rest_.front() <= '9'; }
  bool at_date() const { return rest_.size() > 4 && rest_[4] == '-'; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_blanks() {
    while (take(" ")) continue;
  }

  // Up to `most` digits; -1, which no field of a time allows, if there is none.
  int number(int most) {
    if (!at_digit()) return -1;
    int value = 0;
    for (; most > 0 && at_digit(); --most, rest_.remove_prefix(1)) value = 10 * value + (rest_.front() - '0');
    return value;
  }

  int fraction_in_micros() {
    int micros = 0;
    for (int scale = 100'000; at_digit(); scale /= 10) micros += scale * number(1);
    return micros;
  }

 private:
  std::string_view rest_;
};

std::tm local_time(Micros instant) {
  const std::time_t seconds = instant / kSecond;
  std::tm local{};
  tzset();
  localtime_r(&seconds, &local);
  return local;
}

Micros local_offset(Micros instant) { return local_time(instant).tm_gmtoff * kSecond; }

std::optional<CivilTime> take_day(TimeText& text, Micros now) {
  if (text.at_date()) {
    CivilTime day{.year = text.number(4)};
    day.month = text.take("-") ? text.number(2) : -1;
    day.day = text.take("-") ? text.number(2) : -1;
    return day;
  }
  Micros shift = 0;
  if (text.take("yesterday")) {
    shift = -kDay;
  } else if (text.take("tomorrow")) {
    shift = kDay;
  } else if (!text.take("today") && !text.at_digit()) {
    return std::nullopt;
  }
  const CivilTime local = to_civil(now + local_offset(now) + shift);
  return CivilTime{.year = local.year, .month = local.month, .day = local.day};
}

// The date and time of day as if they were UTC.
std::optional<Micros> take_face_value(TimeText& text, Micros now) {
  std::optional<CivilTime> time = take_day(text, now);
  if (!time) return std::nullopt;
  if (!text.take("T") && !text.take("t")) text.skip_blanks();
  if (text.at_digit()) {
    time->hour = text.number(2);
    time->minute = text.take(":") ? text.number(2) : -1;
    if (text.take(":")) time->second = text.number(2);
    if (text.take(".") || text.take(",")) time->micro = text.fraction_in_micros();
  }
  text.skip_blanks();
  return to_instant(*time);
}

std::optional<Micros> take_offset(TimeText& text) {
  if (text.take("Z") || text.take("z") || text.take("UTC") || text.take("GMT")) return 0;
  const bool west = text.take("-");
  if (!west && !text.take("+")) return std::nullopt;
  const int hours = text.number(2);
  const int minutes = text.take(":") || text.at_digit() ? text.number(2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return (west ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

TypedTime in_local_zone(Micros face_value, std::string_view text) {
  std::set<Micros> readings;
  for (const Micros nearby : {face_value - kDay, face_value + kDay}) {
    const Micros offset = local_offset(nearby);
    if (local_offset(face_value - offset) == offset) readings.insert(face_value - offset);
  }
  if (readings.size() != 1) {
    throw Error("'{}' was {} by a clock change in the local zone; add its offset, such as +01:00", text,
                readings.empty() ? "skipped" : "repeated");
  }
  const std::tm local = local_time(*readings.begin());
  const long minutes = std::labs(local.tm_gmtoff) / 60;
  return {*readings.begin(), fmt::format("{}, {}{:02}:{:02}", local.tm_zone, local.tm_gmtoff < 0 ? '-' : '+',
                                         minutes / 60, minutes % 60)};
}

std::optional<Micros> parse_relative(std::string_view text, Micros now) {
  const auto from = [](Micros origin, int direction, std::optional<Micros> distance) {
    return distance ? std::optional(origin + direction * *distance) : std::nullopt;
  };
  if (text == "now") return now;
  if (text.starts_with('-')) return from(now, -1, parse_duration(text.substr(1)));
  if (text.starts_with('+')) return from(now, 1, parse_duration(text.substr(1)));
  if (text.ends_with(" ago")) return from(now, -1, parse_duration(text.substr(0, text.size() - 4)));
  const bool is_in_seconds = text.starts_with('@') && text.find_first_not_of("0123456789.", 1) == text.npos;
  if (is_in_seconds) return from(0, 1, parse_duration(std::string(text.substr(1)) + "s"));
  return std::nullopt;
}

}  // namespace

TypedTime parse_typed_time(std::string_view text, Micros now) {
  if (const auto instant = parse_relative(text, now)) return {*instant};

  TimeText rest(text);
  if (const auto face_value = take_face_value(rest, now)) {
    if (rest.done()) return in_local_zone(*face_value, text);
    const auto offset = take_offset(rest);
    rest.skip_blanks();
    if (offset && rest.done()) return {*face_value - *offset};
  }
  throw Error(
      "'{}' is not a time; write it as 2026-03-04T14:00:00+01:00, '2026-03-04 14:00', yesterday or -2h",
      printable(text));
}

}  // namespace ratchetlog
