// What a message must contain if a Perl pattern is to match it. It reads only the plain parts of the syntax,
// and claims nothing about the rest, so it may say too little but never too much.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ratchetlog::indexing {

// Letters, digits and underscores of ASCII, in lower case.
struct WordPiece {
  std::string text;
  bool is_whole = false;  // It is a word, and not just within one.

  bool operator==(const WordPiece&) const = default;
};

// For each alternative of the pattern, the pieces that it needs. An alternative may need none.
std::vector<std::vector<WordPiece>> pieces_needed_by(std::string_view pattern);

}  // namespace ratchetlog::indexing
