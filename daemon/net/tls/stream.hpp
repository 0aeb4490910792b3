#pragma once

#include <openssl/bio.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "daemon/net/tls/context.hpp"

namespace ratchetlog::input {

// The server's side of one TLS session, apart from any socket. It keeps no decrypted byte to itself,
// so a socket with nothing to read means a session with nothing to deliver.
class TlsStream {
 public:
  // Appends whatever is to be sent to `output`, which must outlive it. Throws Error.
  TlsStream(std::shared_ptr<const TlsContext> context, std::string& output);
  TlsStream(const TlsStream&) = delete;
  TlsStream& operator=(const TlsStream&) = delete;

  void feed(std::string_view encrypted, const std::function<void(std::string_view)>& on_plain);

  // These do nothing unless the session is established and sound.
  void write(std::string_view plain);
  void close();

  bool established() const { return established_; }
  bool over() const { return over_; }
  const std::string& fault() const { return fault_; }

  // " name=NAME fingerprint=sha-256:...", to follow the sender's address; empty without a certificate.
  std::string identity() const;

  // Whether the sender would be let in under another context. An unfinished handshake would not.
  bool satisfies(const TlsContext& context) const {
    return established_ && context.authorises(session_.get());
  }

  // An estimate of the memory that goes beyond an idle session's.
  std::size_t buffered() const;

 private:
  static const BIO_METHOD* memory_method();
  void note_failure();

  std::shared_ptr<const TlsContext> context_;
  std::string_view input_;
  std::string& output_;
  Owned<SSL> session_;
  bool established_ = false;
  bool over_ = false;
  std::string fault_;
};

}  // namespace ratchetlog::input
