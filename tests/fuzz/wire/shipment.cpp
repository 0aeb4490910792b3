#include "schema/wire/shipment.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include <cstdlib>

#include "daemon/mirror/http/token.hpp"
#include "schema/base/error.hpp"

using namespace ratchetlog;

// The checksum is added here, as anyone can work it out.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(data, size);
  const Buffer body = ByteWriter().bytes(input).bytes(sign::Sha256().update(input).finish()).take();
  if (const auto position = wire::Position::decode(body); position && position->encode() != body)
    std::abort();
  if (const auto messages = wire::Shipment::decode(body)) {
    std::vector<Buffer> copies;
    for (const Bytes message : *messages) copies.push_back(to_buffer(message));
    if (wire::Shipment::encode(copies) != body) std::abort();
  }
  try {
    const mirror::JoinToken token = mirror::JoinToken::parse(text_of(input));
    if (mirror::JoinToken::parse(token.text()).address.text() != token.address.text()) std::abort();
  } catch (const Error&) {
    // Most inputs are no token.
  }
  return 0;
}
