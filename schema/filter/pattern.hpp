// A Perl pattern, matched against any bytes. Classes such as \w and \S go by Unicode, and a byte that is not
// part of valid UTF-8 counts as one Latin-1 character. One Pattern may be used from many threads at once.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ratchetlog {

class Pattern {
 public:
  enum class Case { kSensitive, kIgnored };

  // kGaveUp: the text was too costly to match, and nothing is known about the rest of it.
  enum class Result { kMatch, kNoMatch, kGaveUp };

  // The whole match and then each group, as views into the text that was searched, so that
  // `group->data() - text.data()` is a position. A group that took no part in the match is nullopt.
  using Groups = std::span<const std::optional<std::string_view>>;

  // Throws Error, with the cause and its place in the pattern.
  explicit Pattern(std::string_view source, Case letter_case = Case::kSensitive);

  // kIgnored unless the pattern has a capital letter from A to Z. An escape such as \S is none.
  static Case smart_case(std::string_view source);

  [[nodiscard]] Result search(std::string_view text) const;

  // Visits the matches from left to right, without overlaps, until `visit` returns false.
  Result for_each_match(std::string_view text, const std::function<bool(Groups)>& visit) const;

  // Without the whole match.
  std::size_t group_count() const;
  std::optional<std::size_t> group_named(const std::string& name) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// Whether `text` is `wanted` itself, or fits it as a shell pattern with *, ? and [...].
bool fits_wildcards(const std::string& wanted, std::string_view text);
bool has_wildcards(std::string_view wanted);

}  // namespace ratchetlog
