#include "schema/base/time_parts.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "schema/base/lower_case.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSmallLetters = "abcdefghijklmnopqrstuvwxyz";

constexpr std::array<std::string_view, 12> kMonthNames{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdayNames{"monday", "tuesday",  "wednesday", "thursday",
                                                        "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 3> kDayNames{"yesterday", "today", "tomorrow"};

// Three letters or more of a name will do.
std::optional<int> place_among(std::span<const std::string_view> names, std::string_view word) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() >= 3 && found != names.end() ? std::optional(static_cast<int>(found - names.begin()))
                                                  : std::nullopt;
}

class TimeSplitter {
 public:
  explicit TimeSplitter(std::string_view text) : typed_(text), lowered_(in_lower_case(text)) {
    rest_ = lowered_;
  }

  std::optional<TimeParts> split() {
    while (is_sound_) {
      run_of(" ,()[]");
      if (rest_.empty()) return std::move(parts_);
      if (digits_ahead() > 0) {
        read_number();
      } else if (rest_.starts_with('+') || rest_.starts_with('-')) {
        read_offset();
      } else {
        read_word();
      }
    }
    return std::nullopt;
  }

 private:
  void require(bool condition) { is_sound_ = is_sound_ && condition; }
  void set(std::optional<int>& part, int value) { require(!std::exchange(part, value)); }

  std::size_t digits_ahead() const { return std::min(rest_.find_first_not_of(kDigits), rest_.size()); }
  std::string_view word_ahead() const { return rest_.substr(0, rest_.find_first_not_of(kSmallLetters)); }

  std::string_view run_of(std::string_view characters) {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  // Only if a digit follows it.
  bool take_mark(std::string_view marks) {
    if (rest_.size() < 2 || marks.find(rest_[0]) == std::string_view::npos ||
        kDigits.find(rest_[1]) == std::string_view::npos)
      return false;
    rest_.remove_prefix(1);
    return true;
  }

  int take_digits(std::size_t count) {
    require(count > 0 && count <= std::min<std::size_t>(digits_ahead(), 4));
    int value = 0;
    for (; is_sound_ && count > 0; --count, rest_.remove_prefix(1))
      value = 10 * value + (rest_.front() - '0');
    return value;
  }

  int take_two_digits_at_most() {
    require(digits_ahead() <= 2);
    return take_digits(digits_ahead());
  }

  void read_number() {
    const std::size_t count = digits_ahead();
    const std::string_view after = rest_.substr(count);
    if (count == 4 && (after.starts_with('-') || after.starts_with('/'))) return read_date_from_year();
    if (count == 8 && after.starts_with('t')) return read_compact();
    if (count == 4) return read_year();

    const int number = take_two_digits_at_most();
    if (take_mark(":")) return read_clock(number);
    if (const auto shift = take_half_of_day()) return set_hour(number, shift);
    set(parts_.day, number);
    for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
      if (word_ahead() == ending) take(ending);
    }
    // As in 04/Mar/2026. With a number for the month, nothing would say which is the day.
    if (take("/") || take("-")) {
      const auto month = place_among(kMonthNames, run_of(kSmallLetters));
      set(parts_.month, month.value_or(0) + 1);
      require(month && take_mark("/-") && digits_ahead() == 4);
      set(parts_.year, take_digits(4));
      take_mark(":");
    }
  }

  // A year counts only beside the name of a month, which also keeps 1400 from being one.
  void read_year() {
    set(parts_.year, take_digits(4));
    require(*parts_.year >= 1900 && *parts_.year < 2200);
  }

  void read_date_from_year() {
    set(parts_.year, take_digits(4));
    require(take_mark("-/"));
    set(parts_.month, take_two_digits_at_most());
    require(take_mark("-/"));
    set(parts_.day, take_two_digits_at_most());
    take_mark("t_");
  }

  // 20260304T140000
  void read_compact() {
    set(parts_.year, take_digits(4));
    set(parts_.month, take_digits(2));
    set(parts_.day, take_digits(2));
    require(take_mark("t") && digits_ahead() == 6);
    set(parts_.hour, take_digits(2));
    parts_.minute = take_digits(2);
    parts_.second = take_digits(2);
    if (take_mark(".")) read_fraction();
  }

  void read_clock(int hour) {
    parts_.minute = take_two_digits_at_most();
    if (take_mark(":")) {
      parts_.second = take_two_digits_at_most();
      if (take_mark(".,")) read_fraction();
    }
    set_hour(hour, take_half_of_day());
  }

  void read_fraction() {
    int scale = 100'000;
    for (const char digit : run_of(kDigits)) parts_.micro += std::exchange(scale, scale / 10) * (digit - '0');
  }

  // 0 for "am" and 12 for "pm".
  std::optional<int> take_half_of_day() {
    const std::string_view start = rest_;
    run_of(" ");
    const bool is_afternoon = rest_.starts_with('p');
    if (take("a.m.") || take("p.m.") ||
        ((word_ahead() == "am" || word_ahead() == "pm") && take(word_ahead())))
      return is_afternoon ? 12 : 0;
    rest_ = start;
    return std::nullopt;
  }

  void set_hour(int hour, std::optional<int> half_of_day) {
    require(!half_of_day || (hour >= 1 && hour <= 12));
    set(parts_.hour, half_of_day ? hour % 12 + *half_of_day : hour);
  }

  // Three digits, as in +130, could be 1:30 or 13:00.
  void read_offset() {
    const bool is_west = rest_.starts_with('-');
    rest_.remove_prefix(1);
    const bool is_compact = digits_ahead() == 4;
    const int hours = is_compact ? take_digits(2) : take_two_digits_at_most();
    const int minutes = is_compact || take_mark(":") ? take_digits(2) : 0;
    const bool follows_clock = parts_.hour || parts_.year || parts_.days_from_today;
    require(follows_clock && hours <= 23 && minutes <= 59 && digits_ahead() == 0 && !parts_.offset);
    parts_.offset = (is_west ? -1 : 1) * (hours * kHour + minutes * kMinute);
  }

  void read_word() {
    const std::size_t start = lowered_.size() - rest_.size();
    const std::string_view word = run_of(kSmallLetters);
    require(!word.empty());
    if (rest_.starts_with('/')) {
      run_of("abcdefghijklmnopqrstuvwxyz0123456789/_+-");
    } else if (const auto month = place_among(kMonthNames, word)) {
      take(".");
      return set(parts_.month, *month + 1);
    } else if (const auto weekday = place_among(kWeekdayNames, word)) {
      take(".");
      return set(parts_.weekday, *weekday);
    } else if (const auto* day = std::ranges::find(kDayNames, word); day != kDayNames.end()) {
      return set(parts_.days_from_today, static_cast<int>(day - kDayNames.begin()) - 1);
    } else if (word == "noon" || word == "midnight") {
      return set(parts_.hour, word == "noon" ? 12 : 0);
    } else if (word == "at") {
      return;
    } else if ((word == "utc" || word == "gmt") && (rest_.starts_with('+') || rest_.starts_with('-'))) {
      return read_offset();
    }
    require(parts_.zone.empty());
    parts_.zone = typed_.substr(start, lowered_.size() - rest_.size() - start);
  }

  std::string_view typed_;
  std::string lowered_;
  std::string_view rest_;
  TimeParts parts_;
  bool is_sound_ = true;
};

}  // namespace

std::optional<TimeParts> split_time(std::string_view text) { return TimeSplitter(text).split(); }

}  // namespace ratchetlog
