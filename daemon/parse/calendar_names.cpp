#include "daemon/parse/calendar_names.hpp"

#include <array>
#include <chrono>

namespace ratchetlog {
namespace {

constexpr std::array<std::string_view, 12> kMonthNames{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdayNames{"monday", "tuesday",  "wednesday", "thursday",
                                                        "friday", "saturday", "sunday"};

// "lip" and "lis" are left out, as Polish and Croatian give them to different months.
constexpr std::array<std::string_view, 12> kForeignMonthNames{
    "jän janv ene gen sty oca янв Янв",
    "févr fév fevr fev lut şub Şub фев Фев",
    "mär mrz mars mrt márc мар Мар",
    "avr avril abr kwi nis ápr апр Апр",
    "mai mag mei maj máj май мая Май",
    "juin juni giu cze haz jún июн Июн",
    "juil juli lug tem júl июл Июл",
    "août aoû aout ago sie ağu авг Авг",
    "set wrz eyl szept сен Сен",
    "okt ott out paź eki окт Окт",
    "kas ноя Ноя",
    "dez déc dic des gru ara дек Дек",
};

template <std::size_t Count>
int place_of_shortened(std::string_view word, const std::array<std::string_view, Count>& names) {
  if (word.size() < 3) return 0;
  const char first = Scanner::to_lower(word.front());
  for (std::size_t i = 0; i < Count; ++i) {
    if (first == names[i].front() && Scanner::spells(word, names[i].substr(0, word.size()))) {
      return static_cast<int>(i) + 1;
    }
  }
  return 0;
}

int foreign_month(std::string_view word) {
  for (std::size_t i = 0; i < kForeignMonthNames.size(); ++i) {
    for (Scanner names(kForeignMonthNames[i]); !names.at_end(); names.take_blanks()) {
      const std::string_view name = names.take_word();
      if (word == name || Scanner::spells(word, name)) return static_cast<int>(i) + 1;
    }
  }
  return 0;
}

}  // namespace

int take_month_name(Scanner& text) {
  Scanner ahead = text;
  const std::string_view word =
      ahead.take_while([](char c) { return Scanner::is_letter(c) || static_cast<unsigned char>(c) >= 0x80; });
  ahead.take('.');
  int month = place_of_shortened(word, kMonthNames);
  const bool before_number = Scanner::is_digit(ahead.peek(1)) || ahead.peek(1) == ' ';
  if (month == 0 && before_number && word.size() >= 3 && word.size() <= 6) month = foreign_month(word);
  if (month != 0) text = ahead;
  return month;
}

int take_weekday_name(Scanner& text) {
  Scanner ahead = text;
  const int weekday = place_of_shortened(ahead.take_letters(), kWeekdayNames);
  if (weekday != 0) text = ahead;
  return weekday;
}

bool contradicts_weekday(std::string_view line, const CivilTime& date) {
  Scanner text(line);
  text.take('[');
  const int named = take_weekday_name(text);
  if (named == 0) return false;
  const std::chrono::weekday actual(
      std::chrono::sys_days(std::chrono::year(date.year) / date.month / date.day));
  return named != static_cast<int>(actual.iso_encoding());
}

}  // namespace ratchetlog
