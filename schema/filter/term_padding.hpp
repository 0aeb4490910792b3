// What lets an index load a short term in one step, whatever its size.
#pragma once

#include <cstddef>

namespace ratchetlog {

// That many bytes can be read from the start of any term that a TermReader gives, however short it is.
inline constexpr std::size_t kTermPadding = 16;

}  // namespace ratchetlog
