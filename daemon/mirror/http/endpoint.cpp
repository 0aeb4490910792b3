#include "daemon/mirror/http/endpoint.hpp"

#include <openssl/ssl.h>
#include <unistd.h>

#include <ratchetlog/sign/sha256.hpp>

#include "daemon/config/listener_url.hpp"
#include "daemon/net/bind.hpp"
#include "daemon/net/tls/certificate.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog::mirror {
namespace {

struct ListenPlace {
  bool uses_tls = false;
  std::string host;
  std::uint16_t port = 0;
};

ListenPlace read_listen_url(const std::string& text) {
  const Assignment url = typed("--listen", text);
  const bool uses_tls = text.starts_with("https://");
  if ((!uses_tls && !text.starts_with("http://")) || text.find('?') != std::string::npos)
    url.reject(fmt::format("{:?} is neither https://HOST:PORT nor http://HOST:PORT", text));
  ListenerConfig place{.port = static_cast<std::uint16_t>(uses_tls ? 443 : 80)};
  read_host_and_port(url, std::string_view(text).substr(text.find("://") + 3), place);
  return {uses_tls, place.host, place.port};
}

std::string name_for_hosts(const std::string& host) {
  if (host != "*" && host != "0.0.0.0" && host != "::") return host;
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 && name.front() != '\0' ? name.data() : "localhost";
}

// Of the DER form of its SubjectPublicKeyInfo.
Digest pin_of(const TlsServerContext& tls) {
  const X509_PUBKEY* key = X509_get_X509_PUBKEY(SSL_CTX_get0_certificate(tls.get()));
  Buffer encoded(static_cast<std::size_t>(std::max(i2d_X509_PUBKEY(key, nullptr), 0)));
  std::uint8_t* end = encoded.data();
  if (encoded.empty() || i2d_X509_PUBKEY(key, &end) <= 0)
    throw Error("cannot read the certificate's key: {}", take_openssl_error());
  return sign::Sha256().update(encoded).finish();
}

TlsServerSettings own_certificate(const InvitationFolder& folder, const std::string& name) {
  std::error_code is_reported_below;
  if (!std::filesystem::exists(folder.certificate(), is_reported_below)) {
    naming_in_errors("without --tls-cert, the mirror keeps a certificate of its own in --keys", [&] {
      folder.create();
      // A key without its certificate is left from a crash, and no token pins it.
      std::filesystem::remove(folder.tls_key(), is_reported_below);
      make_certificate(name, folder.certificate(), folder.tls_key());
    });
  }
  return {.cert = folder.certificate(), .key = folder.tls_key()};
}

}  // namespace

MirrorEndpoint MirrorEndpoint::open(const ListenArguments& arguments, const InvitationFolder& folder) {
  ListenPlace place = read_listen_url(arguments.url);
  if (!place.uses_tls && !arguments.certificate.empty()) throw Error("--tls-cert needs --listen https://");
  MirrorEndpoint endpoint;
  naming_in_errors("cannot listen on " + arguments.url, [&] {
    const std::size_t count = resolve(place.host, place.port).size();
    for (std::size_t index = 0; index < count; ++index) {
      // Where any port will do, all addresses take the one that the first got.
      BoundSocket bound = bind_address(resolve(place.host, place.port).at(index), SOCK_STREAM, count > 1);
      place.port = bound.port;
      endpoint.sockets.push_back(std::move(bound.descriptor));
    }
  });

  const std::string name = name_for_hosts(place.host);
  endpoint.address.url =
      fmt::format("{}://{}:{}", place.uses_tls ? "https" : "http",
                  name.find(':') == std::string::npos ? name : "[" + name + "]", place.port);
  if (!arguments.certificate.empty()) {
    endpoint.tls =
        std::make_shared<TlsServerContext>(TlsServerSettings{arguments.certificate, arguments.tls_key});
  } else if (place.uses_tls) {
    endpoint.tls = std::make_shared<TlsServerContext>(own_certificate(folder, name));
    endpoint.address.pin = pin_of(*endpoint.tls);
  }
  return endpoint;
}

}  // namespace ratchetlog::mirror
