// Text as Windows saves it, and files that are not text.
#pragma once

#include <memory>

#include "daemon/input/file/source.hpp"

namespace ratchetlog {

// Drops a byte order mark, and turns UTF-16 and UTF-32 into UTF-8, with U+FFFD for what is no character.
// Any other text is left exactly as it is.
std::unique_ptr<Lookahead> decoded(std::unique_ptr<Lookahead> source);

// Throws BadInput, saying what to do instead, if the start shows that this is not a text log.
void require_text(Lookahead& source);

}  // namespace ratchetlog
