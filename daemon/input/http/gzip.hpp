// Unpacks a request's body.
#pragma once

#include <string>
#include <string_view>

namespace ratchetlog::input {

// Takes gzip, of one member or several, and zlib's format. Throws HttpRefusal if the bytes are damaged, or as
// soon as they have grown beyond `limit`.
std::string inflate_body(std::string_view packed, std::size_t limit);

}  // namespace ratchetlog::input
