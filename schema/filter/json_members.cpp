#include "schema/filter/json_members.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

#include "schema/base/unicode.hpp"

namespace ratchetlog {
namespace {

class JsonMemberReader {
 public:
  JsonMemberReader(std::string_view text, const FieldVisitor& visit) : rest_(text), visit_(visit) {}

  std::string_view rest() const { return rest_; }

  // False where the text stops being JSON.
  bool read_value(int depth) {
    if (depth > kDeepest) return false;
    if (take('{')) return take('}') || read_members(depth);
    if (take('[')) return take(']') || read_items(depth);
    if (take('"')) {
      const std::string_view value = take_string();
      visit_({name_, value});
      return true;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(",]} \t\r\n\"{[:"));
    rest_.remove_prefix(word.size());
    if (!word.empty() && word != "null") visit_({name_, word});
    return !word.empty();
  }

 private:
  static constexpr int kDeepest = 64;
  // So that many values under one long name cannot cost their product.
  static constexpr std::size_t kLongestName = 1024;

  bool take(char wanted) {
    while (!rest_.empty() && static_cast<std::uint8_t>(rest_.front()) <= ' ') rest_.remove_prefix(1);
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool read_members(int depth) {
    const std::size_t outer = name_.size();
    do {
      if (!take('"')) return false;
      if (outer != 0) name_ += '.';
      name_ += take_string().substr(0, kLongestName - std::min(kLongestName, outer));
      if (!take(':') || !read_value(depth + 1)) return false;
      name_.resize(outer);
    } while (take(','));
    return take('}');
  }

  bool read_items(int depth) {
    do {
      if (!read_value(depth + 1)) return false;
    } while (take(','));
    return take(']');
  }

  // Starts after the opening quote.
  std::string_view take_string() {
    std::string_view text = take_plain_run();
    if (rest_.starts_with('\\')) {
      unescaped_ = text;
      while (rest_.starts_with('\\')) {
        take_escape();
        unescaped_ += take_plain_run();
      }
      text = unescaped_;
    }
    if (!rest_.empty()) rest_.remove_prefix(1);
    return text;
  }

  std::string_view take_plain_run() {
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] != '"' && rest_[size] != '\\') ++size;
    const std::string_view run = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return run;
  }

  std::optional<char32_t> next_code_unit() const {
    std::uint16_t unit = 0;
    if (rest_.size() < 6 || !rest_.starts_with("\\u") ||
        std::from_chars(rest_.data() + 2, rest_.data() + 6, unit, 16).ptr != rest_.data() + 6) {
      return std::nullopt;
    }
    return unit;
  }

  void take_escape() {
    if (const std::optional<char32_t> unit = next_code_unit()) {
      rest_.remove_prefix(6);
      char32_t code = *unit;
      const char32_t low = next_code_unit().value_or(0);
      if ((code & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
        rest_.remove_prefix(6);
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
      }
      return append_utf8(unescaped_, code >= 0xd800 && code <= 0xdfff ? 0xfffd : code);
    }
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const std::size_t known = rest_.size() > 1 ? kLetters.find(rest_[1]) : std::string_view::npos;
    unescaped_ += known == std::string_view::npos ? '\\' : kMeanings[known];
    rest_.remove_prefix(known == std::string_view::npos ? 1 : 2);
  }

  std::string_view rest_;
  const FieldVisitor& visit_;
  std::string name_;
  std::string unescaped_;
};

}  // namespace

std::size_t for_each_json_member(std::string_view text, const FieldVisitor& visit) {
  if (!text.starts_with('{')) return 0;
  JsonMemberReader reader(text, visit);
  reader.read_value(0);
  return text.size() - reader.rest().size();
}

std::size_t json_string_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
  return std::min(end + 1, text.size());
}

}  // namespace ratchetlog
