// However a stream is split, it gives the same frames, and none is longer than the limit.
#include "daemon/parse/framer.hpp"

#include <cstdlib>
#include <utility>

namespace {

using Frames = std::vector<std::pair<std::string, std::uint64_t>>;

Frames frames_of(std::string_view stream, std::size_t chunk_size, std::size_t limit) {
  Frames frames;
  const auto collect = [&](const ratchetlog::Frame& frame) {
    // Only a counted frame that ends right after its count is empty, and it is marked as cut.
    if ((frame.bytes.empty() && frame.full_length == 0) || frame.bytes.size() > limit) std::abort();
    if (frame.full_length != 0 && frame.full_length <= frame.bytes.size()) std::abort();
    frames.emplace_back(frame.bytes, frame.full_length);
  };
  ratchetlog::Framer framer(limit);
  for (std::size_t start = 0; start < stream.size(); start += chunk_size) {
    // A copy, so that reading outside the chunk is caught.
    const std::string_view part = stream.substr(start, chunk_size);
    const std::vector<char> chunk(part.begin(), part.end());
    framer.feed({chunk.data(), chunk.size()}, collect);
  }
  framer.finish(collect);
  return frames;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::size_t limit = data[0] + 1U;
  const std::size_t chunk_size = data[1] % 32U + 1U;
  const std::string_view stream(reinterpret_cast<const char*>(data) + 2, size - 2);
  if (frames_of(stream, chunk_size, limit) != frames_of(stream, size, limit)) std::abort();
  return 0;
}
