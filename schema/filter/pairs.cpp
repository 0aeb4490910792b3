#include "schema/filter/pairs.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string>

namespace ratchetlog {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool starts_key(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_key(char c) { return starts_key(c) || (c >= '0' && c <= '9') || c == '.' || c == '-'; }

// With control characters, since auditd puts 0x1d before the names that it has looked up.
bool parts_pairs(char c) { return static_cast<std::uint8_t>(c) <= ' '; }

bool starts_with_pair(std::string_view text) {
  if (text.empty() || !starts_key(text.front())) return false;
  const auto* end = std::ranges::find_if_not(text, continues_key);
  return end != text.end() && *end == '=';
}

// The key that `text` ends with. It may have an index, as in a1[0].
std::string_view last_key_of(std::string_view text) {
  std::size_t start = text.size();
  if (text.ends_with(']')) {
    const std::size_t opening = text.substr(0, start - 1).find_last_not_of("0123456789");
    if (opening == kNowhere || text[opening] != '[') return {};
    start = opening;
  }
  const std::size_t end = start;
  while (start > 0 && continues_key(text[start - 1])) --start;
  while (start < end && !starts_key(text[start])) ++start;
  return start == end ? std::string_view() : text.substr(start);
}

class PairReader {
 public:
  PairReader(std::string_view text, PairDialect dialect, const FieldVisitor& visit)
      : text_(text), is_audit_(dialect == PairDialect::kAudit), visit_(visit) {}

  void read() {
    std::size_t equals = text_.find('=');
    if (equals == kNowhere) return;
    is_cef_ = text_.substr(0, equals).find("CEF:") != kNowhere;
    has_arguments_ = is_audit_ && (text_.find("EXECVE") != kNowhere || text_.find("type=1309") != kNowhere);
    for (; equals != kNowhere; equals = text_.find('=', place_)) {
      const std::string_view before = text_.substr(place_, equals - place_);
      const std::string_view key = last_key_of(before);
      place_ = equals + 1;
      if (!key.empty()) read_value(key, text_.substr(0, equals - key.size()).ends_with(" ; "));
    }
  }

 private:
  // sudo parts its pairs with " ; ", and its values can hold spaces.
  void read_value(std::string_view key, bool follows_semicolon) {
    const std::string_view rest = text_.substr(place_);
    // What a program told auditd is more pairs, inside msg='...'.
    if (is_audit_ && key == "msg" && rest.starts_with('\'')) return;
    if (rest.starts_with('"') || rest.starts_with('\'')) return visit_({key, take_quoted(rest)});

    std::string_view value = rest.substr(0, is_cef_             ? cef_value_size(rest)
                                            : follows_semicolon ? rest.find(" ; ")
                                                                : bare_value_size(rest));
    place_ += value.size();
    if (value.starts_with('<') && value.ends_with('>')) value = value.substr(1, value.size() - 2);
    if (is_audit_ && value.ends_with('\'')) value.remove_suffix(1);
    visit_({key, is_audit_ && may_be_hex(key) ? from_audit_hex(value) : value});
  }

  std::string_view take_quoted(std::string_view rest) {
    const char quote = rest.front();
    std::size_t end = 1;
    bool has_escapes = false;
    for (; end < rest.size() && rest[end] != quote; ++end) {
      if (!is_escape(rest.substr(end), quote)) continue;
      has_escapes = true;
      ++end;
    }
    place_ += std::min(end + 1, rest.size());
    const std::string_view value = rest.substr(1, end - 1);
    if (!has_escapes) return value;
    decoded_.clear();
    for (std::size_t index = 0; index < value.size(); ++index) {
      if (is_escape(value.substr(index), quote)) ++index;
      decoded_ += value[index];
    }
    return decoded_;
  }

  bool is_escape(std::string_view text, char quote) const {
    return !is_audit_ && text.size() > 1 && text[0] == '\\' && (text[1] == quote || text[1] == '\\');
  }

  static std::size_t bare_value_size(std::string_view rest) {
    int open_brackets = 0;
    for (std::size_t size = 0; size < rest.size(); ++size) {
      const char c = rest[size];
      if (parts_pairs(c) || c == '"') return size;
      if (c == '(' || c == '[' || c == '{' || c == '<') ++open_brackets;
      if ((c == ')' || c == ']' || c == '}' || c == '>') && --open_brackets < 0) return size;
      if (c != ',' && c != ';' && c != '|' && c != '&') continue;
      const std::string_view after = rest.substr(size + 1);
      if (after.empty() || parts_pairs(after.front()) || starts_with_pair(after)) return size;
    }
    return rest.size();
  }

  static std::size_t cef_value_size(std::string_view rest) {
    std::size_t space = rest.find(' ');
    while (space != kNowhere && !starts_with_pair(rest.substr(space + 1))) space = rest.find(' ', space + 1);
    return space;
  }

  // In a SYSCALL record, a0 to a3 are numbers.
  bool may_be_hex(std::string_view key) const {
    constexpr std::array<std::string_view, 17> kTextKeys{
        "acct", "cmd",  "comm",  "cwd",  "data",      "dir",     "exe",   "file",     "grp",
        "key",  "name", "ocomm", "path", "proctitle", "profile", "watch", "new_group"};
    const bool is_argument =
        key.size() > 1 && key[0] == 'a' && key.find_first_not_of("0123456789[]", 1) == kNowhere;
    return is_argument ? has_arguments_ : std::ranges::count(kTextKeys, key) > 0;
  }

  // The NULs between a command's arguments become spaces.
  std::string_view from_audit_hex(std::string_view value) {
    if (value.size() % 2 != 0 || value.find_first_not_of("0123456789ABCDEF") != kNowhere) return value;
    decoded_.clear();
    for (std::size_t index = 0; index < value.size(); index += 2) {
      std::uint8_t byte = 0;
      std::from_chars(value.data() + index, value.data() + index + 2, byte, 16);
      decoded_ += byte == 0 ? ' ' : static_cast<char>(byte);
    }
    return decoded_;
  }

  std::string_view text_;
  std::size_t place_ = 0;
  bool is_audit_;
  bool is_cef_ = false;
  bool has_arguments_ = false;
  const FieldVisitor& visit_;
  std::string decoded_;
};

}  // namespace

void for_each_pair(std::string_view text, PairDialect dialect, const FieldVisitor& visit) {
  PairReader(text, dialect, visit).read();
}

}  // namespace ratchetlog
