#include "daemon/parse/timestamp.hpp"

#include <utility>

#include "daemon/parse/calendar_names.hpp"
#include "daemon/parse/words.hpp"
#include "daemon/parse/zone_suffix.hpp"

namespace ratchetlog {
namespace {

using Style = Timestamp::Style;

// The digits after the point. Those past the sixth are dropped.
int take_microseconds(Scanner& text) {
  int micro = 0;
  if (text.take_number<6>(micro)) return micro;
  const std::string_view digits = text.take_digits();
  for (std::size_t i = 0; i < 6; ++i) micro = 10 * micro + (i < digits.size() ? digits[i] - '0' : 0);
  return micro;
}

void take_fraction(Scanner& text, CivilTime& shown) {
  if (!Scanner::is_digit(text.peek(1))) return;
  Scanner ahead = text;
  if (int milli = 0; ahead.take(':') && ahead.take_number<3>(milli) && ahead.peek() != '.') {
    shown.micro = 1000 * milli;
    text = ahead;
  } else if (text.take('.') || text.take(',')) {
    shown.micro = take_microseconds(text);
  }
}

// 10:15, 10:15:02 or 10:15:02.318
bool take_time_of_day(Scanner& text, CivilTime& shown) {
  Scanner ahead = text;
  if (!ahead.take_number<1, 2>(shown.hour) || !ahead.take(':') || !ahead.take_number<2>(shown.minute)) {
    return false;
  }
  if (ahead.take(':')) {
    if (!ahead.take_number<2>(shown.second)) return false;
    take_fraction(ahead, shown);
  }
  text = ahead;
  return true;
}

// Java and JavaScript put a narrow or a plain no-break space before and within "p. m.".
bool take_any_space(Scanner& text) { return text.take(' ') || text.take("\u202f") || text.take("\u00a0"); }

// Other languages' AM or PM, as 'a' or 'p', or else 0. Those that are also ordinary words are left out.
char take_local_half_of_day(Scanner& text) {
  constexpr std::pair<std::string_view, std::string_view> kNames[]{
      {"上午", "下午"}, {"午前", "午後"},     {"오전", "오후"},    {"πμ", "μμ"},     {"π.μ.", "μ.μ."},
      {"ÖÖ", "ÖS"},     {"\u0635", "\u0645"}, {"vorm.", "nachm."}, {"dop.", "odp."}, {"ap.", "ip."}};
  for (const auto& [morning, afternoon] : kNames) {
    if (text.take(morning)) return 'a';
    if (text.take(afternoon)) return 'p';
  }
  return 0;
}

// " PM", "pm" or " p.m."
void take_half_of_day(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  take_any_space(ahead);
  char half = take_local_half_of_day(ahead);
  bool small = false;
  if (half == 0) {
    half = Scanner::to_lower(ahead.peek());
    if (!ahead.take_one_of("aApP")) return;
    small = ahead.take('m');
    if (!small && !ahead.take('M')) {
      if (!ahead.take('.')) return;
      take_any_space(ahead);
      if (!ahead.take("m.") && !ahead.take("M.")) return;
    }
  }
  if (!at_name_end(ahead)) return;
  // In "Mar  4 10:15:02 pm sshd[5]:" it is the host.
  if (small && time.style != Style::kSpaced && tag_follows(ahead)) return;

  int& hour = time.shown.hour;
  if (half == 'a' ? hour > 12 : hour == 0) time.unreadable = true;
  if (hour <= 12) hour = hour % 12 + (half == 'p' ? 12 : 0);
  text = ahead;
}

// The range keeps a counter, or an IPv6 host's first group, from passing for a year.
bool take_year_after_time(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  int year = 0;
  if (time.has_year || !ahead.take(' ') || !ahead.take_number<4>(year) || year < 1970 || year > 2099) {
    return false;
  }
  Scanner after = ahead;
  after.take(':');
  if (!after.at_word_end() && !after.take_one_of("])\",|")) return false;
  time.shown.year = year;
  time.has_year = true;
  text = ahead;
  return true;
}

// In most syslog messages a host follows the time. This rules out AM, PM, a year and every zone at a glance.
bool plain_word_follows(Scanner text) {
  if (!text.take(' ')) return false;
  const char second = text.peek(1);
  if (Scanner::is_lower(text.peek()) && second != 'm' && second != '.' && second != 't') return true;
  const std::string_view letters = text.take_letters();
  const char next = text.peek();
  if (Scanner::is_digit(next)) return !letters.empty() && text.peek(2) != 'D';
  if (letters.size() < 4 || (letters.size() <= 5 && !Scanner::is_lower(second))) return false;
  return next != '/' && !(next == ' ' && Scanner::is_upper(text.peek(1)));
}

// What stands between a date and its time of day.
bool take_date_end(Scanner& text) {
  if (text.take(" - ") || text.take(" at ") || text.take(" @ ") || text.take("\u00a0")) return true;
  const bool marked = text.take_one_of("T,:-_|;");
  return text.take_blanks() || marked;
}

// [2025] Mar 4[,] [2025] 10:15:02, after the month.
bool take_rest_after_month(Scanner& text, Timestamp& time) {
  CivilTime& shown = time.shown;
  time.style = Style::kMonthName;
  if ((!text.take_blanks() && !text.take_one_of("-/")) || !text.take_number<1, 2>(shown.day)) return false;
  if (!text.take_blanks()) {
    if (!text.take("th") && !text.take("st") && !text.take("nd") && !text.take("rd")) text.take("日");
    if (text.peek() == ',') time.style = Style::kSpaced;
    const bool marked = text.take_one_of(",-/");
    if (!text.take_blanks() && !marked) return false;
  }
  if (!time.has_year && text.take_number<4>(shown.year)) {
    time.has_year = true;
    if (!take_date_end(text)) return false;
  }
  return take_time_and_zone(text, time);
}

// 2025-03-04 10:15:02, 2025:03:04-10:15:02, 2025 Mar 4 10:15:02 or 2025年3月4日 10:15:02, after the year.
bool take_rest_after_year(Scanner& text, Timestamp& time) {
  CivilTime& shown = time.shown;
  const char separator = text.peek();
  if (text.take("年")) {
    if (!text.take_number<1, 2>(shown.month) || !text.take("月") || !text.take_number<1, 2>(shown.day) ||
        !text.take("日")) {
      return false;
    }
    text.take_blanks();
    time.style = Style::kSpaced;
    return take_time_and_zone(text, time);
  }
  if (!text.take('-') && !text.take_one_of("/.:") && !text.take_blanks()) return false;
  if (!text.take_number<1, 2>(shown.month)) {
    shown.month = take_month_name(text);
    return shown.month != 0 && take_rest_after_month(text, time);
  }
  if (Scanner::is_blank(separator) || !text.take(separator) || !text.take_number<1, 2>(shown.day))
    return false;
  if (!text.take('T') && !text.take('t')) {
    if (separator != ':') time.style = Style::kSpaced;
    if (!take_date_end(text)) return false;
  }
  return take_time_and_zone(text, time);
}

// 20250304T101502Z, 20250304 10:15:02 or 20250304101502
bool take_compact_time(Scanner& text, Timestamp& time) {
  CivilTime& shown = time.shown;
  const std::string_view digits = text.take_digits();
  int date = 0;
  if ((digits.size() != 8 && digits.size() != 14) || !Scanner(digits.substr(0, 8)).take_number<8>(date)) {
    return false;
  }
  shown = {.year = date / 10'000, .month = date / 100 % 100, .day = date % 100};
  if (shown.year < 1970 || shown.year > 2099) return false;
  if (text.peek() != 'T') time.style = Style::kSpaced;
  int clock = 0;
  if (!Scanner(digits.substr(8)).take_number<6>(clock)) {
    if (!text.take_one_of("T _-.")) return false;
    if (!text.take_number<6>(clock)) return take_time_and_zone(text, time);
  }
  shown.hour = clock / 10'000;
  shown.minute = clock / 100 % 100;
  shown.second = clock % 100;
  take_fraction(text, shown);
  take_attached_zone(text, time);
  take_zone_word(text, time);
  return to_instant(shown).has_value();
}

// Four digits, or two for the years 1970 to 2069. Returns how many.
int take_long_or_short_year(Scanner& text, int& year) {
  if (text.take_number<4>(year)) return 4;
  if (!text.take_number<2>(year)) return 0;
  year += year < 70 ? 2000 : 1900;
  return 2;
}

// 04/Mar/2025:10:15:02, 4 Mar 2025 10:15:02 or 4 Mar 10:15:02, after the month.
bool take_rest_after_day_and_month(Scanner& text, Timestamp& time) {
  if (text.take_one_of("-/")) {
    if (take_long_or_short_year(text, time.shown.year) == 0 || !take_date_end(text)) return false;
  } else {
    text.take(',');
    if (!text.take_blanks()) return false;
    time.has_year = text.take_number<4>(time.shown.year);
    if (time.has_year && !take_date_end(text)) return false;
  }
  return take_time_and_zone(text, time);
}

// `shown` has the first number as its month. With dots between them, the day comes first everywhere.
void settle_date_order(Timestamp& time, char separator, bool short_year) {
  CivilTime& shown = time.shown;
  if (shown.day > 12 && shown.day <= 31 && shown.month <= 12) {
    time.order = DateOrder::kMonthFirst;
  } else if (short_year) {
    time.order = DateOrder::kOpenShortYear;
  } else if (separator == '.' || (shown.month > 12 && shown.month <= 31 && shown.day <= 12)) {
    std::swap(shown.month, shown.day);
    if (separator != '.') time.order = DateOrder::kDayFirst;
  } else if (shown.month != shown.day) {
    time.order = DateOrder::kOpen;
  }
}

// A date that begins with a number of one or two digits, after that number.
bool take_rest_after_small_number(Scanner& text, Timestamp& time, int first) {
  CivilTime& shown = time.shown;
  if (text.take("月") || text.take("월")) {
    shown.month = first;
    time.has_year = false;
    return take_rest_after_month(text, time);
  }
  time.style = Style::kSpaced;
  const char separator = text.peek();
  if (!text.take_one_of("/-. ")) return false;
  if (!text.take_number<1, 2>(shown.day)) {
    if (separator == '.') text.take(' ');
    shown.day = first;
    shown.month = take_month_name(text);
    return shown.month != 0 && take_rest_after_day_and_month(text, time);
  }
  shown.month = first;
  if (separator == ' ') return false;
  if (text.take(separator)) {
    const int year_digits = take_long_or_short_year(text, shown.year);
    if (year_digits == 0) return false;
    settle_date_order(time, separator, year_digits == 2);
    return take_date_end(text) && take_time_and_zone(text, time);
  }
  // Android's 03-04 10:15:02.318 and Snort's 03/04-10:15:02.318000 have the month first. Others may not.
  time.has_year = false;
  const bool is_android = separator == '-' && text.peek() == ' ' && text.peek(9) == '.';
  const bool is_snort = separator == '/' && text.peek() == '-' && text.peek(9) == '.';
  if (!is_android && !is_snort) settle_date_order(time, separator, false);
  return text.take_one_of(" -") && text.peek(5) == ':' && take_time_and_zone(text, time);
}

bool take_date_and_time(Scanner& text, Timestamp& time) {
  if (!Scanner::is_digit(text.peek())) {
    time.shown.month = take_month_name(text);
    time.has_year = false;
    return time.shown.month != 0 && take_rest_after_month(text, time);
  }
  if (text.take_number<4>(time.shown.year)) return take_rest_after_year(text, time);
  if (int first = 0; text.take_number<1, 2>(first)) return take_rest_after_small_number(text, time, first);
  return take_compact_time(text, time);
}

Timestamp timestamp_at(Micros instant) { return {.shown = to_civil(instant), .utc_offset = 0}; }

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

bool take_time_and_zone(Scanner& text, Timestamp& time) {
  if (!take_time_of_day(text, time.shown)) return false;
  if (time.style != Style::kSpaced && plain_word_follows(text)) return true;
  if (const char next = text.peek(); next != '+' && next != '-' && next != 'Z') take_half_of_day(text, time);
  take_attached_zone(text, time);
  if (time.has_year && time.utc_offset) return true;
  take_year_after_time(text, time);
  take_zone_word(text, time);
  take_year_after_time(text, time);
  return true;
}

std::optional<Timestamp> take_any_timestamp(Scanner& text) {
  Scanner ahead = text;
  std::optional<Timestamp> time(std::in_place);
  if (!take_date_and_time(ahead, *time)) {
    ahead = text;
    time.emplace();
    const bool has_weekday = take_weekday_name(ahead) != 0;
    ahead.take(',');
    if (!has_weekday || !ahead.take_blanks() || !take_date_and_time(ahead, *time)) time.reset();
  }
  if (time) text = ahead;
  return time;
}

std::optional<Timestamp> take_timestamp(Scanner& text) {
  Scanner ahead = text;
  auto time = take_any_timestamp(ahead);
  if (!ahead.at_word_end() && ahead.peek() != ':') time.reset();
  if (time) text = ahead;
  return time;
}

std::optional<Timestamp> take_iso_timestamp(Scanner& text) {
  Scanner ahead = text;
  Timestamp time;
  if (!take_numeric_date(ahead, time.shown) || (!ahead.take('T') && !ahead.take_one_of("t ")) ||
      !take_time_of_day(ahead, time.shown)) {
    return std::nullopt;
  }
  take_attached_zone(ahead, time);
  if (!time.names_zone()) {
    take_half_of_day(ahead, time);
    take_zone_word(ahead, time);
  }
  if (!ahead.at_word_end()) return std::nullopt;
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
  return timestamp_at(instant);
}

std::optional<Timestamp> take_epoch_number(Scanner& text) {
  constexpr Micros kYear2100 = 4'102'444'800 * kSecond;
  Scanner ahead = text;
  const std::string_view whole = ahead.take_digits();
  const std::string_view fraction = ahead.take('.') ? ahead.take_digits() : std::string_view();
  int exponent = 0;
  if (ahead.take_one_of("eE")) {
    ahead.take('+');
    if (!ahead.take_number<1, 2>(exponent)) return std::nullopt;
  }
  const std::size_t size = whole.size() + static_cast<std::size_t>(exponent);
  if (whole.empty() || whole.front() == '0' || size < 10 || size > 19 || size % 3 != 1) return std::nullopt;

  // Whatever the unit, the first 16 digits are microseconds.
  Micros instant = 0;
  for (std::size_t i = 0; i < 16; ++i) {
    const char digit = i < whole.size() ? whole[i] : Scanner(fraction).peek(i - whole.size());
    instant = 10 * instant + (digit == '\0' ? 0 : digit - '0');
  }
  if (instant >= kYear2100) return std::nullopt;
  text = ahead;
  return timestamp_at(instant);
}

std::optional<Timestamp> timestamp_in(std::string_view value) {
  Scanner text(value);
  // .NET writes /Date(1741083302318)/. An offset after the number only says where that was.
  if (text.take("/Date(") || text.take("\\/Date(")) return take_epoch_number(text);
  auto time = take_any_timestamp(text);
  if (!time) {
    time = take_epoch_number(text);
    return text.at_end() ? time : std::nullopt;
  }
  text.take_blanks();
  if (!text.at_end() && !time->names_zone()) time->unreadable = true;
  return time;
}

}  // namespace ratchetlog
