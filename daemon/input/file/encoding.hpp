// Text in other encodings than UTF-8, and files that are not text.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/input/file/source.hpp"

namespace ratchetlog {

struct TextOptions {
  bool force = false;  // Take what does not look like text, or is not in `encoding`.
  std::optional<std::string> encoding;
};

// Throws BadInput unless iconv can read it.
void require_known_encoding(const std::string& name);

// Drops a byte order mark, and turns UTF-16 and UTF-32 into UTF-8, with U+FFFD for what is no character.
// Text without a mark is turned from `options.encoding`, and then reading throws BadInput at what is no
// character. Any other text is left exactly as it is.
std::unique_ptr<Lookahead> decoded(std::unique_ptr<Lookahead> source, const TextOptions& options = {});

// Throws BadInput, saying what to do instead, if the start shows that this is not a text log.
void require_text(Lookahead& source);

}  // namespace ratchetlog
