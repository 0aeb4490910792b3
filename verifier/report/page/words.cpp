#include "verifier/report/page/words.hpp"

#include "schema/base/calendar.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kDateLength = 10;
constexpr std::size_t kDateAndTimeLength = 19;

bool is_in_calendar(Micros time) { return to_instant(to_civil(time)) == time; }

}  // namespace

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  for (std::ptrdiff_t place = std::ssize(text) - 3; place > (number < 0 ? 1 : 0); place -= 3) {
    text.insert(text.begin() + place, ',');
  }
  return text;
}

std::string amount_of(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", with_commas(count), count == 1 ? one : many);
}

std::string numbered(std::string_view noun, RowSpan span) {
  return span.first == span.last ? fmt::format("{} {}", noun, span.first)
                                 : fmt::format("{}s {} to {}", noun, span.first, span.last);
}

Html moment(Micros time) {
  return markup("<span class=time>{}</span>",
                is_in_calendar(time) ? format_for_people(time) : "an impossible date");
}

Html moments(TimeSpan span) {
  const std::string from = format_for_people(span.from);
  const std::string to = format_for_people(span.to);
  if (from == to) return moment(span.from);
  if (from.substr(0, kDateLength) != to.substr(0, kDateLength)) {
    return markup("{} to {}", moment(span.from), moment(span.to));
  }
  return markup("<span class=time>{}</span> to <span class=time>{}</span>",
                from.substr(0, kDateAndTimeLength), to.substr(kDateLength + 1));
}

Html trust_badge(Trust trust) {
  static constexpr std::array kLabels{"Trusted", "Suspect", "Post-compromise", "Damaged"};
  return markup(
      "<span class=badge><svg aria-hidden=true><rect class={} width=100% height=100% /></svg>{}</span>",
      name_of(trust), kLabels.at(static_cast<std::size_t>(trust)));
}

}  // namespace ratchetlog
