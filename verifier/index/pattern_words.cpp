#include "verifier/index/pattern_words.hpp"

#include <optional>

namespace ratchetlog::indexing {
namespace {

using Alternatives = std::vector<std::vector<WordPiece>>;

bool is_word_character(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool is_one_of(char c, std::string_view characters) { return characters.find(c) != std::string_view::npos; }

// Each read_ function returns false at syntax that could change the meaning of what follows.
class PatternReader {
 public:
  explicit PatternReader(std::string_view pattern) : rest_(pattern) {}

  Alternatives run() {
    while (!rest_.empty()) {
      if (skip("|")) {
        end_piece(false);
        alternatives_.emplace_back();
        continue;
      }
      std::optional<char> literal;
      if (!read_item(literal)) return Alternatives(1);
      const bool is_repeated = !rest_.empty() && is_one_of(rest_.front(), "?*+{");
      if (is_repeated && !read_quantifier()) return Alternatives(1);
      if (literal && !is_repeated && is_word_character(*literal)) {
        piece_ += *literal >= 'A' && *literal <= 'Z' ? static_cast<char>(*literal | 0x20) : *literal;
      } else {
        // A dot can join numbers into one word.
        end_piece(literal && !is_repeated && *literal >= ' ' && *literal <= '~' && *literal != '.');
      }
    }
    end_piece(false);
    return std::move(alternatives_);
  }

 private:
  bool skip(std::string_view text) {
    const bool is_there = rest_.starts_with(text);
    if (is_there) rest_.remove_prefix(text.size());
    return is_there;
  }

  char take() {
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  void end_piece(bool at_separator) {
    if (!piece_.empty()) alternatives_.back().push_back({piece_, follows_separator_ && at_separator});
    piece_.clear();
    follows_separator_ = at_separator;
  }

  bool read_item(std::optional<char>& literal) {
    const char first = take();
    if (first == '\\') return read_escape(literal);
    if (first == '[') return read_class();
    if (first == '(') return read_group();
    if (is_one_of(first, ")?*+{")) return false;
    if (!is_one_of(first, ".^$")) literal = first;
    return true;
  }

  bool read_escape(std::optional<char>& literal) {
    if (rest_.empty()) return false;
    const char escaped = take();
    if (is_word_character(escaped)) return is_one_of(escaped, "bBdDsSwWhHtnrAzZ");
    literal = escaped;
    return true;
  }

  bool read_class() {
    skip("^");
    skip("]");
    for (std::optional<char> ignored; !rest_.empty();) {
      const char next = take();
      if (next == ']') return true;
      if (next == '[' || (next == '\\' && !read_escape(ignored))) return false;
    }
    return false;
  }

  // What is inside a group is passed over.
  bool read_group() {
    std::optional<char> ignored;
    for (int depth = 1, last = '('; !rest_.empty();) {
      if (last == '(' && !read_kind_of_group()) return false;
      if (rest_.empty()) break;
      last = static_cast<unsigned char>(take());
      depth += last == '(' ? 1 : last == ')' ? -1 : 0;
      if (depth == 0) return true;
      if ((last == '[' && !read_class()) || (last == '\\' && !read_escape(ignored))) return false;
    }
    return false;
  }

  // Allows plain groups, named ones, and the switch that ignores case.
  bool read_kind_of_group() {
    if (skip("?<") || skip("?P<")) return !rest_.empty() && is_word_character(rest_.front());
    if (rest_.starts_with("?i)") || rest_.starts_with("?:")) take();
    return !rest_.starts_with('?') && !rest_.starts_with('*');
  }

  bool read_quantifier() {
    if (take() == '{') {
      const std::size_t end = rest_.find_first_not_of("0123456789,");
      if (end == std::string_view::npos || rest_[end] != '}') return false;
      rest_.remove_prefix(end + 1);
    }
    if (!skip("?")) skip("+");
    return true;
  }

  std::string_view rest_;
  Alternatives alternatives_ = Alternatives(1);
  std::string piece_;
  bool follows_separator_ = false;
};

}  // namespace

Alternatives pieces_needed_by(std::string_view pattern) { return PatternReader(pattern).run(); }

}  // namespace ratchetlog::indexing
