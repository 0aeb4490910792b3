#include "daemon/net/tls/certificate.hpp"
#include "daemon/net/tls/stream.hpp"
#include "tests/unit/net/http_bench.hpp"

namespace ratchetlog::test {
namespace {

// Self-signed, so each is also the CA that vouches for it.
struct Identity {
  explicit Identity(const std::string& name) { make_certificate(name, cert, key); }

  ScratchFolder folder;
  std::filesystem::path cert = folder / "cert.pem";
  std::filesystem::path key = folder / "key.pem";
};

// Each key takes a while to make.
const Identity& named_host() {
  static const Identity identity("mirror.example");
  return identity;
}

const Identity& numbered_host() {
  static const Identity identity("127.0.0.1");
  return identity;
}

// Makes a request of an HTTPS server. Returns the response, or the client's fault.
std::string fetch_from(const Identity& server, const TlsClientSettings& settings, const std::string& host) {
  HttpBench bench({.tls = std::make_shared<TlsServerContext>(TlsServerSettings{server.cert, server.key})});
  const Descriptor socket = bench.connect_client();
  std::string output;
  std::string response;
  TlsStream client(TlsClientContext(settings), host, output);
  const auto exchange = [&] {
    HttpBench::send_to(socket, std::exchange(output, {}));
    const std::string received = bench.receive(socket);
    REQUIRE(!received.empty());
    client.feed(received, [&](std::string_view plain) { response += plain; });
  };
  while (!client.established() && !client.over()) exchange();
  if (client.over()) return client.fault();

  client.write("GET / HTTP/1.1\r\nHost: x\r\n\r\n");
  HttpBench::send_to(socket, std::exchange(output, {}));
  bench.await_requests(1);
  bench.responders[0]({204});
  while (response.empty()) exchange();
  return response;
}

TEST_CASE("a TLS client talks only to a trusted server that has the name or address it asked for") {
  const Identity& named = named_host();
  const Identity& numbered = numbered_host();
  CHECK_THAT(fetch_from(named, {named.cert}, "mirror.example"), mentions("HTTP/1.1 204"));
  CHECK_THAT(fetch_from(numbered, {numbered.cert}, "127.0.0.1"), mentions("HTTP/1.1 204"));

  CHECK_THAT(fetch_from(named, {named.cert}, "other.example"), mentions("hostname mismatch"));
  CHECK_THAT(fetch_from(numbered, {numbered.cert}, "127.0.0.2"), mentions("IP address mismatch"));
  CHECK_THAT(fetch_from(named, {numbered.cert}, "mirror.example"), mentions("certificate is not accepted"));
  CHECK_THAT(fetch_from(named, {}, "mirror.example"), mentions("certificate is not accepted"));
}

TEST_CASE("a server that asks for a client's certificate gets it, and refuses a client without one") {
  const bool has_certificate = GENERATE(true, false);
  const Identity& host = numbered_host();
  const Identity& own = named_host();
  std::string to_client;
  std::string to_server;
  std::string received;
  TlsStream server(std::make_shared<TlsServerContext>(TlsServerSettings{host.cert, host.key, own.cert}),
                   to_client);
  const TlsClientContext context(has_certificate ? TlsClientSettings{host.cert, own.cert, own.key}
                                                 : TlsClientSettings{host.cert});
  TlsStream client(context, "127.0.0.1", to_server);
  const auto exchange = [&] {
    server.feed(std::exchange(to_server, {}), [&](std::string_view plain) { received += plain; });
    client.feed(std::exchange(to_client, {}), [](std::string_view) {});
  };
  while (!to_server.empty()) exchange();
  client.write("hello");
  exchange();

  if (has_certificate) {
    CHECK(received == "hello");
    CHECK_THAT(server.identity(), mentions("name=mirror.example"));
  } else {
    CHECK(received.empty());
    CHECK_THAT(client.fault(), mentions("certificate required"));
  }
}

TEST_CASE("a TLS client names what is wrong with its set-up, or with a server that speaks no TLS") {
  const Identity& own = named_host();
  CHECK_THROWS_WITH(TlsClientContext({own.key}), mentions("key.pem: not CA certificates"));
  CHECK_THROWS_WITH(TlsClientContext({.cert = own.cert}), mentions("give both or neither"));
  const TlsClientContext context({own.cert});
  std::string output;
  for (const char* host : {"", ".example"})
    CHECK_THROWS_WITH(TlsStream(context, host, output), mentions("neither a host name"));

  TlsStream client(context, "mirror.example", output);
  client.feed("HTTP/1.1 400 Bad Request\r\n\r\n", [](std::string_view) {});
  CHECK(client.fault() == "the server does not speak TLS");
}

}  // namespace
}  // namespace ratchetlog::test
