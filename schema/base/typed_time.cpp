#include "schema/base/typed_time.hpp"

#ifdef RATCHETLOG_STATIC
#include <absl/time/time.h>
#else
#include <cctz/time_zone.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <set>

#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/time_parts.hpp"
#include "schema/base/unicode.hpp"
#include "schema/base/zone_names.hpp"

namespace ratchetlog {
namespace {

// How far ahead of UTC a zone is at an instant.
using ZoneOffsets = std::function<Micros(Micros instant)>;

constexpr std::string_view kExamplesOfTimes =
    "write it as 2026-03-04T14:00:00+01:00, '2026-03-04 14:00', 'Mar 4 14:00', yesterday, 2pm or 2h";

[[noreturn]] void refuse_time(std::string_view text, std::string_view advice = kExamplesOfTimes) {
  throw Error("'{}' is not a time; {}", printable(text), advice);
}

char raised(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c & ~0x20) : c; }

std::string in_capitals(std::string text) {
  std::ranges::transform(text, text.begin(), raised);
  return text;
}

// Web pages and word processors bring spaces, dashes and quotes of their own.
std::string without_typography(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto [code, size] = first_code_point(text);
    const auto is_among = [code = code](std::u32string_view set) {
      return set.find(code) != std::u32string_view::npos;
    };
    plain += is_among(U"\t\r\n\u00a0\u2009\u202f\ufeff\"'\u2018\u2019\u201c\u201d") ? " "
             : is_among(U"\u2011\u2013\u2212")                                      ? "-"
                                                                                    : text.substr(0, size);
    text.remove_prefix(size);
  }
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain.erase(0, plain.find_first_not_of(' '));
}

std::tm local_time(Micros instant) {
  const std::time_t seconds = instant / kSecond;
  std::tm local{};
  tzset();
  localtime_r(&seconds, &local);
  return local;
}

Micros local_offset(Micros instant) { return local_time(instant).tm_gmtoff * kSecond; }

// A capital M is months to systemd. Among other capitals, or with no sign, minutes are as likely to be meant.
std::optional<Micros> parse_distance(std::string_view text, bool has_direction) {
  const bool may_be_months = text.find('M') != std::string_view::npos;
  if (const auto as_typed = parse_duration(text); as_typed && (has_direction || !may_be_months))
    return as_typed;
  for (std::size_t place = text.find('M'); place != std::string_view::npos;
       place = text.find('M', place + 1)) {
    if (place + 1 == text.size() || raised(text[place + 1]) < 'A' || raised(text[place + 1]) > 'Z')
      return std::nullopt;
  }
  return parse_duration(folded(text));
}

// From 1973 to 2286, a bare number's length tells seconds from their thousandths, millionths and billionths.
std::optional<Micros> parse_epoch(std::string_view text) {
  if (text.starts_with("audit(")) text = text.substr(6, text.find(':') - 6);
  const bool is_marked = text.starts_with('@');
  if (is_marked) text.remove_prefix(1);
  if (text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  const std::size_t digits = std::min(text.find('.'), text.size());
  const auto in_unit = [](std::string_view number, const char* unit) {
    return parse_duration(std::string(number) + unit);
  };
  if (digits == 13) return in_unit(text, "ms");
  if (digits == 16 || digits == 19) return in_unit(text.substr(0, 16), "us");
  // 2026030414 could be a date and an hour.
  const bool is_like_date = digits == 10 && text.starts_with("20");
  return is_marked || ((digits == 9 || digits == 10) && !is_like_date) ? in_unit(text, "s") : std::nullopt;
}

std::optional<Micros> parse_relative(std::string_view text, Micros now) {
  const auto from_now = [&](int direction, std::optional<Micros> distance) {
    return distance ? std::optional(now + direction * *distance) : std::nullopt;
  };
  const std::string capitals = in_capitals(std::string(text));
  if (capitals == "NOW") return now;
  if (capitals.starts_with("NOW-") || capitals.starts_with("NOW+")) text.remove_prefix(3);
  if (text.starts_with('-')) return from_now(-1, parse_distance(text.substr(1), true));
  if (text.starts_with('+')) return from_now(1, parse_distance(text.substr(1), true));
  if (capitals.ends_with(" AGO")) return from_now(-1, parse_distance(text.substr(0, text.size() - 4), true));
  return text == "0" ? std::nullopt : from_now(-1, parse_distance(text, false));
}

// Empty unless tzdata has a zone of exactly that name.
ZoneOffsets load_zone(const std::string& name) {
#ifdef RATCHETLOG_STATIC
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) return {};
  return [zone](Micros at) { return zone.At(absl::FromUnixSeconds(at / kSecond)).offset * kSecond; };
#else
  cctz::time_zone zone;
  if (!cctz::load_time_zone(name, &zone)) return {};
  return [zone](Micros at) {
    return zone.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(at / kSecond))).offset * kSecond;
  };
#endif
}

[[noreturn]] void refuse_zone(std::string_view text, std::string_view zone) {
  refuse_time(text, fmt::format("this machine knows no zone {}; check the name, install tzdata (for an old "
                                "name, tzdata-legacy), or give an offset such as +01:00",
                                printable(zone)));
}

// The C library silently takes a TZ that it cannot find for UTC. A TZ with a comma holds its own rules, and
// only the C library reads the zones in right/.
void require_local_zone(std::string_view text) {
  const char* setting = std::getenv("TZ");
  const std::string name = setting == nullptr ? "" : setting + (*setting == ':' ? 1 : 0);
  const bool is_from_database = name.find('/') != std::string::npos && name.find(',') == std::string::npos &&
                                !name.starts_with('/') && !name.starts_with("right/");
  if (is_from_database && name != "Etc/UTC" && !load_zone(name)) refuse_zone(text, name + ", which TZ names");
}

// The database spells its names as America/New_York, with exceptions such as US/Eastern and Etc/UTC.
ZoneOffsets zone_from_database(const std::string& typed) {
  std::string usual = folded(typed);
  for (std::size_t index = 0; index < usual.size(); ++index) {
    if (index == 0 || std::string_view("/_-").find(usual[index - 1]) != std::string_view::npos)
      usual[index] = raised(usual[index]);
  }
  if (usual.starts_with("Us/")) usual[1] = 'S';
  if (usual.starts_with("Etc/")) usual = "Etc/" + in_capitals(usual.substr(4));
  const ZoneOffsets zone = load_zone(usual);
  return zone ? zone : load_zone(typed);
}

// An abbreviation with several meanings, such as IST, counts if the local zone bears it around that time.
std::optional<Micros> offset_of_abbreviation(const std::string& name, Micros around) {
  if (name == "Z" || name == "UT" || name == "UTC" || name == "GMT") return 0;
  for (const Micros instant : {around, around - kDay, around + kDay}) {
    if (const std::tm local = local_time(instant); name == in_capitals(local.tm_zone))
      return local.tm_gmtoff * kSecond;
  }
  if (name == "WEST") return kHour;
  const auto common = offset_of_common_zone(name);
  return common ? common : offset_of_rare_zone(name);
}

class TimeReading {
 public:
  TimeReading(std::string_view text, TimeParts parts, Micros now)
      : text_(text), parts_(std::move(parts)), now_(now) {}

  TypedTime result() const {
    const Micros face_value = face_value_in(zone_around(now_, true));
    const ZoneOffsets offsets = zone_around(face_value, false);
    std::set<Micros> readings;
    for (const Micros nearby : {face_value - kDay, face_value + kDay}) {
      const Micros offset = offsets(nearby);
      if (offsets(face_value - offset) == offset) readings.insert(face_value - offset);
    }
    if (readings.size() != 1) {
      throw Error("'{}' was {} by a clock change in {} zone; add its offset, such as +01:00",
                  printable(text_), readings.empty() ? "skipped" : "repeated",
                  is_local() ? "the local" : "that");
    }
    TypedTime time{.instant = *readings.begin(), .assumes_year = parts_.month && !parts_.year};
    if (!is_local()) return time;
    const std::tm local = local_time(time.instant);
    const long minutes = std::labs(local.tm_gmtoff) / 60;
    time.assumed_zone = fmt::format("{}, {}{:02}:{:02}", local.tm_zone, local.tm_gmtoff < 0 ? '-' : '+',
                                    minutes / 60, minutes % 60);
    return time;
  }

 private:
  bool is_local() const { return !parts_.offset && parts_.zone.empty(); }

  // To learn what day it is, an unknown abbreviation may pass for the local zone: it can be its summer name.
  ZoneOffsets zone_around(Micros instant, bool is_lenient) const {
    const auto fixed = [](Micros offset) { return [offset](Micros) { return offset; }; };
    if (is_local()) {
      require_local_zone(text_);
      return local_offset;
    }
    if (parts_.zone.empty()) return fixed(*parts_.offset);
    if (parts_.zone.find('/') != std::string::npos) {
      const ZoneOffsets zone = zone_from_database(parts_.zone);
      if (!zone) refuse_zone(text_, parts_.zone);
      return parts_.offset ? fixed(*parts_.offset) : zone;
    }

    const std::string name = in_capitals(parts_.zone);
    const auto offset = offset_of_abbreviation(name, instant);
    if (is_lenient && !offset && !parts_.offset) return local_offset;
    const bool is_like_zone = name.size() >= 3 && name.size() <= 5 && name.ends_with('T');
    if (parts_.offset && (offset ? offset == parts_.offset : is_like_zone)) return fixed(*parts_.offset);
    if (parts_.offset && offset) refuse_time(text_, fmt::format("{} does not have that offset", name));
    if (offset) return fixed(*offset);
    if (is_like_zone)
      refuse_time(text_, fmt::format("{} is unknown or has several meanings, so give an offset such as "
                                     "+05:30, or a name such as Asia/Kolkata",
                                     name));
    refuse_time(text_);
  }

  // The date and the time of day, as if they were UTC.
  Micros face_value_in(const ZoneOffsets& offsets) const {
    const bool has_date = parts_.year || parts_.month || parts_.day;
    const bool is_whole = has_date ? parts_.month && parts_.day && !parts_.days_from_today
                                   : (parts_.hour || parts_.days_from_today) && !parts_.weekday;
    if (!is_whole) refuse_time(text_);

    const Micros shown_now = now_ + offsets(now_);
    const CivilTime today = to_civil(shown_now + parts_.days_from_today.value_or(0) * kDay);
    CivilTime civil{parts_.year.value_or(today.year),
                    parts_.month.value_or(today.month),
                    parts_.day.value_or(today.day),
                    parts_.hour.value_or(0),
                    parts_.minute,
                    parts_.second,
                    parts_.micro};
    std::optional<Micros> face_value = to_instant(civil);
    // 29 February can be eight years back.
    while (has_date && !parts_.year && (!face_value || *face_value > shown_now + 7 * kDay) &&
           civil.year > today.year - 8) {
      --civil.year;
      face_value = to_instant(civil);
    }
    if (!face_value) refuse_time(text_, "there is no such date or time of day");

    const std::chrono::sys_days day = std::chrono::year(civil.year) / civil.month / civil.day;
    if (parts_.weekday && static_cast<int>(std::chrono::weekday(day).iso_encoding()) != *parts_.weekday + 1) {
      refuse_time(text_, fmt::format("in {} that date is on another day of the week", civil.year));
    }
    return *face_value;
  }

  std::string_view text_;
  TimeParts parts_;
  Micros now_;
};

}  // namespace

TypedTime parse_typed_time(std::string_view text, Micros now) {
  const std::string plain = without_typography(text);
  if (const auto instant = parse_epoch(plain)) return {*instant};
  if (const auto instant = parse_relative(plain, now)) return {*instant};
  std::optional<TimeParts> parts = split_time(plain);
  if (!parts) refuse_time(text);
  return TimeReading(text, std::move(*parts), now).result();
}

}  // namespace ratchetlog
