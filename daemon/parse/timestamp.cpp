#include "daemon/parse/timestamp.hpp"

#include <algorithm>
#include <array>

namespace ratchetlog {
namespace {

struct ZoneAbbreviation {
  std::string_view name;
  std::optional<int> minutes_east;  // Nothing where several zones share the name.
};

// Names that are also words, such as WEST and CAT, are left out: they could be hosts.
constexpr auto kZoneAbbreviations = std::to_array<ZoneAbbreviation>({
    {"UTC", 0},    {"GMT", 0},     {"WET", 0},     {"CET", 60},   {"CEST", 120}, {"EET", 120},  {"EEST", 180},
    {"SAST", 120}, {"MSK", 180},   {"SGT", 480},   {"HKT", 480},  {"AWST", 480}, {"JST", 540},  {"KST", 540},
    {"ACST", 570}, {"ACDT", 630},  {"AEST", 600},  {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}, {"BRT", -180},
    {"EST", -300}, {"EDT", -240},  {"CDT", -300},  {"MST", -420}, {"MDT", -360}, {"PST", -480}, {"PDT", -420},
    {"HST", -600}, {"AKST", -540}, {"AKDT", -480}, {"CST", {}},   {"IST", {}},   {"BST", {}},   {"AST", {}},
});

constexpr std::array<std::string_view, 12> kMonthNames{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdayNames{"monday", "tuesday",  "wednesday", "thursday",
                                                        "friday", "saturday", "sunday"};

// The place, from 1, of the name that the text spells out or shortens, in any case; 0 if there is none.
template <std::size_t Count>
int take_calendar_name(Scanner& text, const std::array<std::string_view, Count>& names) {
  Scanner ahead = text;
  const std::string_view word = ahead.take_while([](char c) { return Scanner::is_letter(c); });
  if (word.size() < 3) return 0;
  for (std::size_t i = 0; i < Count; ++i) {
    if ((word.front() | 0x20) == names[i].front() && word.size() <= names[i].size() &&
        std::equal(word.begin(), word.end(), names[i].begin(),
                   [](char a, char b) { return (a | 0x20) == b; })) {
      text = ahead;
      return static_cast<int>(i) + 1;
    }
  }
  return 0;
}

bool at_timestamp_end(const Scanner& text) { return text.at_word_end() || text.peek() == ':'; }

// The digits after the point. Those past the sixth are dropped.
int take_microseconds(Scanner& text) {
  int micro = 0;
  if (text.take_number<6>(micro)) return micro;
  const std::string_view digits = text.take_digits();
  for (std::size_t i = 0; i < 6; ++i) micro = 10 * micro + (i < digits.size() ? digits[i] - '0' : 0);
  return micro;
}

// The range keeps a counter, or an IPv6 host's first group, from passing for a year.
void take_year_after_time(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  int year = 0;
  if (time.has_year || !ahead.take(' ') || !ahead.take_number<4>(year) || year < 1970 || year > 2099) return;
  Scanner after = ahead;
  after.take(':');
  if (!after.at_word_end()) return;
  time.shown.year = year;
  time.has_year = true;
  text = ahead;
}

// A zone that stands as a word of its own: " UTC", " CEST", " +0100", " GMT+01:00".
void take_zone_word(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  if (time.utc_offset || !ahead.take(' ')) return;
  const std::string_view name = ahead.take_while([](char c) { return Scanner::is_upper(c); });
  std::optional<Micros> offset;
  if (name.empty() || name == "UTC" || name == "GMT") offset = take_utc_offset(ahead);
  if (!at_timestamp_end(ahead) || (name.empty() && !offset)) return;

  if (!offset) {
    const auto* known = std::ranges::find(kZoneAbbreviations, name, &ZoneAbbreviation::name);
    if (known == kZoneAbbreviations.end()) {
      // On a Cisco device the zone is called whatever its admin typed.
      if (name.size() > 5 || !name.ends_with('T') || !ahead.rest().starts_with(": %")) return;
    } else if (known->minutes_east) {
      offset = *known->minutes_east * kMinute;
    }
  }
  time.utc_offset = offset;
  if (!offset) time.unsure_zone = name;
  text = ahead;
}

void take_attached_zone(Scanner& text, Timestamp& time) {
  time.utc_offset = text.take('Z') || text.take('z') ? 0 : take_utc_offset(text);
}

// [Tue] [2025] Mar 4[,] [2025] 10:15:02[.318] [2025] [UTC] [2025]
bool take_month_name_time(Scanner& text, Timestamp& time) {
  CivilTime& shown = time.shown;
  time.style = Timestamp::Style::kMonthName;
  time.has_year = text.take_number<4>(shown.year);
  if (time.has_year && !text.take_blanks()) return false;
  shown.month = take_calendar_name(text, kMonthNames);
  if (shown.month == 0 && take_calendar_name(text, kWeekdayNames) != 0 && text.take_blanks()) {
    shown.month = take_calendar_name(text, kMonthNames);
  }
  if (shown.month == 0 || !text.take_blanks() || !text.take_number<1, 2>(shown.day)) return false;
  text.take(',');
  if (!text.take_blanks()) return false;
  if (!time.has_year && text.take_number<4>(shown.year)) {
    time.has_year = true;
    if (!text.take_blanks()) return false;
  }
  if (!take_time_of_day(text, shown)) return false;
  take_attached_zone(text, time);
  take_year_after_time(text, time);
  take_zone_word(text, time);
  take_year_after_time(text, time);
  return true;
}

// What follows the date in 2025-03-04T10:15:02Z and 2025/03/04 10:15:02.
bool take_time_after_numeric_date(Scanner& text, Timestamp& time) {
  if (text.take(' ')) {
    time.style = Timestamp::Style::kSpaced;
  } else if (!text.take('T') && !text.take('t')) {
    return false;
  }
  if (!take_time_of_day(text, time.shown)) return false;
  take_attached_zone(text, time);
  return true;
}

}  // namespace

bool take_numeric_date(Scanner& text, CivilTime& shown) {
  Scanner ahead = text;
  const char separator = ahead.peek(4);
  if ((separator != '-' && separator != '/') || !ahead.take_number<4>(shown.year) || !ahead.take(separator) ||
      !ahead.take_number<1, 2>(shown.month) || !ahead.take(separator) ||
      !ahead.take_number<1, 2>(shown.day)) {
    return false;
  }
  text = ahead;
  return true;
}

bool take_time_of_day(Scanner& text, CivilTime& shown) {
  Scanner ahead = text;
  if (!ahead.take_number<1, 2>(shown.hour) || !ahead.take(':') || !ahead.take_number<2>(shown.minute) ||
      !ahead.take(':') || !ahead.take_number<2>(shown.second)) {
    return false;
  }
  if (Scanner::is_digit(ahead.peek(1)) && (ahead.take('.') || ahead.take(','))) {
    shown.micro = take_microseconds(ahead);
  }
  text = ahead;
  return true;
}

std::optional<Micros> take_utc_offset(Scanner& text) {
  Scanner ahead = text;
  const bool west = ahead.take('-');
  if (!west && !ahead.take('+')) return std::nullopt;
  int hours = 0;
  int minutes = 0;
  if (int both = 0; ahead.take_number<4>(both)) {
    hours = both / 100;
    minutes = both % 100;
  } else if (!ahead.take_number<2>(hours) ||
             (Scanner::is_digit(ahead.peek(1)) && ahead.take(':') && !ahead.take_number<2>(minutes))) {
    return std::nullopt;
  }
  if (hours > 23 || minutes > 59) return std::nullopt;
  text = ahead;
  return (west ? -1 : 1) * (hours * kHour + minutes * kMinute);
}

std::optional<Timestamp> take_timestamp(Scanner& text) {
  Scanner ahead = text;
  Timestamp time;
  if (take_numeric_date(ahead, time.shown)) {
    if (!take_time_after_numeric_date(ahead, time)) return std::nullopt;
    take_zone_word(ahead, time);
  } else if (!take_month_name_time(ahead, time)) {
    return std::nullopt;
  }
  if (!at_timestamp_end(ahead)) return std::nullopt;
  text = ahead;
  return time;
}

std::optional<Timestamp> take_iso_timestamp(Scanner& text) {
  Scanner ahead = text;
  Timestamp time;
  if (!take_numeric_date(ahead, time.shown) || !take_time_after_numeric_date(ahead, time) ||
      !ahead.at_word_end()) {
    return std::nullopt;
  }
  text = ahead;
  return time;
}

std::optional<Timestamp> take_epoch_timestamp(Scanner& text) {
  Scanner ahead = text;
  const std::string_view digits = ahead.take_digits();
  if (digits.size() < 9 || digits.size() > 10 || !ahead.take('.')) return std::nullopt;
  Micros seconds = 0;
  for (const char digit : digits) seconds = 10 * seconds + (digit - '0');
  const Micros instant = seconds * kSecond + take_microseconds(ahead);
  text = ahead;
  return Timestamp{.shown = to_civil(instant), .utc_offset = 0};
}

}  // namespace ratchetlog
