// However a stream is cut up, it gives the same requests, none of which passes for signed. A reply has
// one encoding.
#include "schema/log/device/wire.hpp"

#include <cstdlib>

namespace ratchetlog {
namespace {

std::pair<std::vector<Digest>, bool> read_requests(std::string_view stream, std::size_t chunk_size) {
  RequestFramer framer;
  std::vector<Digest> digests;
  for (; !stream.empty(); stream.remove_prefix(std::min(stream.size(), chunk_size))) {
    for (std::string_view chunk = stream.substr(0, chunk_size); !chunk.empty() && !framer.broken();) {
      const std::optional<DeviceRequest> request = framer.take(chunk);
      if (framer.buffered() >
          request_size(kDeviceKeys, sign::assisted::kMaxNameSize, sign::assisted::kMaxMessageSize))
        std::abort();
      if (!request) continue;
      const sign::assisted::ChainState chain{request->counter, request->client.first_key};
      if (chain.judge(*request) != sign::assisted::Standing::kForged) std::abort();
      digests.push_back(request->digest());
    }
  }
  return {digests, framer.broken()};
}

}  // namespace
}  // namespace ratchetlog

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  const Bytes input(data, size);
  if (const auto reply = DeviceReply::decode(input); reply && reply->encode() != text_of(input)) std::abort();

  // A request is longer than most inputs, so each is also tried twice over with a signature of filler.
  const std::string padded = std::string(text_of(input)) + std::string(kDeviceKeys.signature_size(), 's');
  for (const std::string& stream : {std::string(text_of(input)), padded + padded}) {
    if (read_requests(stream, stream.size()) != read_requests(stream, 1 + size % 61)) std::abort();
  }
  return 0;
}
