// A place in a line of text. A `take` that does not match consumes nothing, and to try a longer
// pattern a caller works on a copy.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

namespace ratchetlog {

class Scanner {
 public:
  static constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
  static constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
  static constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
  static constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
  static constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c | 0x20) : c; }

  // Whether `word` is `lower` in any letter case.
  static constexpr bool spells(std::string_view word, std::string_view lower) {
    if (word.size() != lower.size()) return false;
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (to_lower(word[i]) != lower[i]) return false;
    }
    return true;
  }

  explicit Scanner(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  std::string_view rest() const { return {next_, end_}; }
  bool at_end() const { return next_ == end_; }
  bool at_word_end() const { return at_end() || is_blank(*next_); }

  // NUL past the end.
  char peek(std::size_t ahead = 0) const { return ahead < rest().size() ? next_[ahead] : '\0'; }

  // Requires that many bytes.
  std::string_view take_bytes(std::size_t count) { return {std::exchange(next_, next_ + count), count}; }

  bool take(char wanted) {
    if (at_end() || *next_ != wanted) return false;
    ++next_;
    return true;
  }

  // Inlined, so that comparing with a literal takes no call.
  [[gnu::always_inline]] bool take(std::string_view wanted) {
    if (rest().size() < wanted.size() || std::memcmp(next_, wanted.data(), wanted.size()) != 0) return false;
    next_ += wanted.size();
    return true;
  }

  bool take_one_of(std::string_view set) {
    if (at_end() || set.find(*next_) == std::string_view::npos) return false;
    ++next_;
    return true;
  }

  template <typename Predicate>
  std::string_view take_while(Predicate matches) {
    const char* stop = next_;
    while (stop != end_ && matches(*stop)) ++stop;
    return {std::exchange(next_, stop), stop};
  }

  std::string_view take_digits() {
    return take_while([](char c) { return is_digit(c); });
  }

  std::string_view take_letters() {
    return take_while([](char c) { return is_letter(c); });
  }

  // What stands between two double quotes, with its escapes as they are.
  bool take_quoted(std::string_view& inside) {
    if (peek() != '"') return false;
    for (const char* stop = next_ + 1; stop != end_; ++stop) {
      if (*stop == '"') {
        inside = {next_ + 1, stop};
        next_ = stop + 1;
        return true;
      }
      if (*stop == '\\' && ++stop == end_) break;
    }
    return false;
  }

  std::string_view take_word() {
    return take_while([](char c) { return !is_blank(c); });
  }

  bool take_blanks() {
    return !take_while([](char c) { return is_blank(c); }).empty();
  }

  // A whole run of `Least` to `Most` digits.
  template <int Least, int Most = Least>
  bool take_number(int& number) {
    static_assert(1 <= Least && Least <= Most && Most <= 9);
    if (end_ - next_ < Least) return false;
    const char* stop = next_;
    int value = 0;
#pragma GCC unroll 4
    for (int count = 0; count < Most; ++count, ++stop) {
      if ((count >= Least && stop == end_) || !is_digit(*stop)) break;
      value = 10 * value + (*stop - '0');
    }
    if (stop - next_ < Least || (stop != end_ && is_digit(*stop))) return false;
    next_ = stop;
    number = value;
    return true;
  }

 private:
  const char* next_;
  const char* end_;
};

}  // namespace ratchetlog
