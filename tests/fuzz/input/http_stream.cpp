// What the readers of a PROXY header and of HTTP make of a stream does not depend on how it is cut.
#include <cstdlib>

#include "daemon/input/socket/http_detector.hpp"
#include "daemon/input/socket/proxy_header.hpp"
#include "daemon/net/http/server_session.hpp"

namespace {

using namespace ratchetlog;

struct Transcript final : HttpSession::Owner {
  void on_head(ServerRequest request) override { pending = request.method + request.path; }
  void on_body(std::string_view part) override { pending += part; }
  void on_end() override {
    text += pending;
    session.respond({204});
  }
  void send(std::string_view /*bytes*/) override {}

  std::string pending;
  std::string text;
  HttpSession session{*this, 300};
};

std::string read_in_pieces(std::string_view bytes, std::size_t step) {
  Transcript transcript;
  input::ProxyHeader header;
  input::HttpDetector detector;
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    std::string_view piece = bytes.substr(at, step);
    if (bytes.starts_with("PROXY") || bytes.starts_with('\r')) header.feed(piece);
    if (header.state() == input::ProxyHeader::State::kInvalid) return "invalid";
    detector.feed(piece);
    transcript.session.feed(piece);
  }
  std::string client;
  if (const auto& address = header.client()) address->write_to(client);
  return client + std::to_string(static_cast<int>(detector.verdict())) + transcript.text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (read_in_pieces(bytes, size) != read_in_pieces(bytes, 1 + size % 7)) std::abort();
  return 0;
}
