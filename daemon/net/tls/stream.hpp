// Either end of one TLS session, apart from any socket: encrypted bytes are fed in, and appended to a string
// to be sent. It holds back no decrypted byte, so a socket with nothing to read means nothing to deliver.
#pragma once

#include <openssl/bio.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "daemon/net/tls/client_context.hpp"
#include "daemon/net/tls/server_context.hpp"

namespace ratchetlog {

class TlsStream {
 public:
  // Both append whatever is to be sent to `output`, which must outlive the stream, and throw Error.
  // The server's end.
  TlsStream(std::shared_ptr<const TlsServerContext> context, std::string& output);
  // The client's end, for a server that must prove to be `host`. Its first message is in `output` at once.
  TlsStream(const TlsClientContext& context, const std::string& host, std::string& output);
  TlsStream(const TlsStream&) = delete;
  TlsStream& operator=(const TlsStream&) = delete;

  void feed(std::string_view encrypted, const std::function<void(std::string_view)>& on_plain);

  // These do nothing unless the session is established and sound.
  void write(std::string_view plain);
  void close();

  bool established() const { return established_; }
  bool over() const { return over_; }
  const std::string& fault() const { return fault_; }

  // " name=NAME fingerprint=sha-256:...", of a client's certificate; empty without one, and at a client.
  std::string identity() const;
  std::string client_name() const;  // Only the NAME.

  // Whether the client would be let in under another context. An unfinished handshake would not.
  bool satisfies(const TlsServerContext& context) const {
    return established_ && context.authorises(session_.get());
  }

  // An estimate of the memory that goes beyond an idle session's.
  std::size_t buffered() const;

 private:
  static const BIO_METHOD* memory_method();
  void attach_buffers();
  void note_failure();

  std::shared_ptr<const TlsServerContext> context_;  // Null at the client's end.
  std::string_view input_;
  std::string& output_;
  Owned<SSL> session_;
  bool established_ = false;
  bool over_ = false;
  std::string fault_;
};

}  // namespace ratchetlog
