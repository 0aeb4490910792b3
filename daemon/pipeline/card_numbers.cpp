#include "daemon/pipeline/card_numbers.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace ratchetlog {
namespace {

struct Issuers {
  std::string_view first_prefix, last_prefix;
  std::size_t least_digits, most_digits;
};

// No prefix is below 2200, so times in microseconds or nanoseconds are not taken for cards before 2039.
constexpr std::array<Issuers, 10> kIssuers{{
    {"2200", "2204", 16, 19},  // Mir
    {"2221", "2720", 16, 16},  // Mastercard
    {"300", "305", 14, 16},    // Diners Club
    {"34", "34", 15, 15},      // American Express
    {"3528", "3589", 16, 19},  // JCB
    {"36", "36", 14, 19},      // Diners Club
    {"37", "37", 15, 15},      // American Express
    {"38", "39", 14, 16},      // Diners Club
    {"4", "5", 16, 19},        // Visa, Mastercard and Maestro
    {"6", "6", 16, 19},        // Discover, UnionPay and others
}};
constexpr std::size_t kMostCardDigits = 19;

bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) { return is_ascii_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const int value = (digits[digits.size() - 1 - i] - '0') << (i % 2);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 == 0;
}

bool is_card_number(std::string_view digits) {
  const auto issues_it = [&](const Issuers& issuers) {
    const std::string_view prefix = digits.substr(0, issuers.first_prefix.size());
    return digits.size() >= issuers.least_digits && digits.size() <= issuers.most_digits &&
           prefix >= issuers.first_prefix && prefix <= issuers.last_prefix;
  };
  return std::ranges::any_of(kIssuers, issues_it) && passes_luhn(digits);
}

// Of the longest card number that `text` begins with, or 0.
std::size_t length_of_card_number(std::string_view text) {
  // Dates and times have shorter groups.
  constexpr std::size_t kLeastOfFirstGroups = 4;
  std::array<char, kMostCardDigits> digits{};
  std::size_t count = 0;
  std::size_t length = 0;
  for (std::size_t at = 0;; ++at) {
    const std::size_t group = at;
    for (; at < text.size() && is_ascii_digit(text[at]); ++at) {
      if (count == digits.size()) return length;
      digits.at(count++) = text[at];
    }
    if (at == group || (at < text.size() && is_in_word(text[at]))) return length;
    if (is_card_number({digits.data(), count})) length = at;
    if (at == text.size() || (text[at] != ' ' && text[at] != '-') || at - group < kLeastOfFirstGroups)
      return length;
  }
}

// As in a URL, in JSON or in a web server's log: %20, \n, \x22 or \u003d.
bool ends_in_escape(std::string_view text) {
  const auto has_before = [&](std::string_view mark, std::size_t letters) {
    return text.size() >= letters && text.substr(0, text.size() - letters).ends_with(mark);
  };
  return has_before("%", 2) || has_before("\\", 1) || has_before("\\x", 2) || has_before("\\u", 4);
}

}  // namespace

void for_each_card_number(std::string_view text, const std::function<void(std::string_view)>& visit) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_ascii_digit(text[at])) continue;
    if (at > 0 && is_in_word(text[at - 1]) && !ends_in_escape(text.substr(0, at))) continue;
    // Each group is tried as a start, since a number before the card may make a false one with its front.
    if (const std::size_t length = length_of_card_number(text.substr(at)); length > 0)
      visit(text.substr(at, length));
  }
}

}  // namespace ratchetlog
