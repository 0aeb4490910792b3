#include "daemon/input/http/gzip.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "daemon/input/http/refusal.hpp"

namespace ratchetlog::input {

std::string inflate_body(std::string_view packed, std::size_t limit) {
  constexpr int kGzipOrZlib = MAX_WBITS + 32;
  constexpr std::size_t kStep = 64 << 10;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipOrZlib) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());

  std::string plain;
  plain.reserve(std::min(limit, 16 * packed.size()) + kStep);
  // Not part of `plain`, which would be zeroed for each member. A body can have millions of empty ones.
  std::array<char, kStep> step;
  for (;;) {
    stream.next_out = reinterpret_cast<Bytef*>(step.data());
    stream.avail_out = kStep;
    const int result = inflate(&stream, Z_NO_FLUSH);
    plain.append(step.data(), kStep - stream.avail_out);
    if (plain.size() > limit)
      throw HttpRefusal(413, fmt::format("the body unpacks to more than {} bytes", limit));
    if (result == Z_STREAM_END && stream.avail_in == 0) return plain;
    if (result == Z_STREAM_END) {
      inflateReset(&stream);
    } else if (result != Z_OK) {
      throw HttpRefusal(400, "the body is not whole and valid gzip");
    }
  }
}

}  // namespace ratchetlog::input
