// What a whole word is. Searches and the index share this one definition, so they cannot disagree.
//
// A token is a run of letters, digits and underscores, in any letter case. Up to four numbers that dots join,
// as in 192.0.2.7, are one token, and so is each character of a script that is written without spaces.
// A Word is found where the text has it, and neither of its ends lies inside a token.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog {

// Appends views into `text`, which must come from append_folded().
void append_tokens(std::vector<std::string_view>& tokens, std::string_view text);

// The tokens of any bytes, folded.
std::vector<std::string> tokens_of(std::string_view text);

// The text as a terminal shows it, if it has codes for colours. Those end in a letter, and so would join the
// word after them. Searches and the index read both texts.
std::optional<std::string> without_colours(std::string_view text);

// A word, an address, a path or a phrase to search for. It may be used from many threads at once.
class Word {
 public:
  // Throws Error if it is empty.
  explicit Word(std::string_view text);

  [[nodiscard]] bool is_in(std::string_view text) const;

  // In any of the texts that for_each_searchable_text() gives.
  [[nodiscard]] bool is_in(const Record& record) const;

  // A text that has the word has all of these.
  std::vector<std::string> tokens() const;

 private:
  bool is_written_in(std::string_view text) const;
  bool stands_alone(std::string_view before, std::string_view after) const;

  std::string folded_;
  std::string_view joiners_before_;  // Which marks make the word part of a longer one, if a letter is beyond.
  std::string_view joiners_after_;
  bool is_ipv6_ = false;
};

}  // namespace ratchetlog
