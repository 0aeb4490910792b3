// Bytes as text and back. Decoders accept one spelling of each value, apart from the case of hex digits.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/base/bytes.hpp"

namespace ratchetlog {

std::string to_hex(Bytes bytes);
std::optional<Digest> digest_from_hex(std::string_view text);

std::string to_base64(Bytes bytes);
std::optional<Buffer> from_base64(std::string_view text);

// Plain decimal digits, up to 2^63 - 1.
std::optional<std::int64_t> parse_count(std::string_view text);

}  // namespace ratchetlog
