// Bytes as a file that survives mail and editors: the line "ratchetlog KIND 1", and then base64 in short
// lines.
#pragma once

#include <functional>
#include <string>

#include "schema/base/bytes.hpp"

namespace ratchetlog {

std::string armoured(std::string_view kind, Bytes content);

enum class Unarmoured { kWhole, kDamaged, kHasNoTitle };

// Takes the text as people save it, also with a mail's lines before and after it. `decode` returns whether it
// is given the whole content and no more. Throws NewerFormat, or Error if the title comes twice.
Unarmoured read_armoured(std::string_view kind, std::string_view saved,
                         const std::function<bool(Bytes)>& decode);

}  // namespace ratchetlog
