#include "daemon/net/tls/stream.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <utility>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kHandshakeMemory = 48 << 10;
constexpr std::size_t kRecordMemory = SSL3_RT_MAX_PACKET_SIZE;

}  // namespace

// OpenSSL reads straight from `input_` and writes straight to `output_`. Its own memory BIO would keep a
// buffer of the largest read for every connection.
const BIO_METHOD* TlsStream::memory_method() {
  static const Owned<BIO_METHOD> shared = [] {
    Owned<BIO_METHOD> method(BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "ratchetlog"),
                             BIO_meth_free);
    if (!method) throw std::bad_alloc();
    BIO_meth_set_read_ex(method.get(), [](BIO* bio, char* to, std::size_t room, std::size_t* copied) {
      std::string_view& input = static_cast<TlsStream*>(BIO_get_data(bio))->input_;
      *copied = input.copy(to, room);
      input.remove_prefix(*copied);
      BIO_clear_retry_flags(bio);
      if (*copied == 0) BIO_set_retry_read(bio);
      return *copied > 0 ? 1 : 0;
    });
    BIO_meth_set_write_ex(method.get(),
                          [](BIO* bio, const char* from, std::size_t size, std::size_t* copied) {
                            try {
                              static_cast<TlsStream*>(BIO_get_data(bio))->output_.append(from, size);
                            } catch (const std::exception&) {
                              return 0;
                            }
                            *copied = size;
                            return 1;
                          });
    BIO_meth_set_ctrl(method.get(),
                      [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return method;
  }();
  return shared.get();
}

TlsStream::TlsStream(std::shared_ptr<const TlsServerContext> context, std::string& output)
    : context_(std::move(context)), output_(output), session_(SSL_new(context_->get()), SSL_free) {
  attach_buffers();
  SSL_set_accept_state(session_.get());
}

TlsStream::TlsStream(const TlsClientContext& context, const std::string& host, std::string& output)
    : output_(output), session_(context.new_session(host)) {
  attach_buffers();
  feed({}, {});
}

void TlsStream::attach_buffers() {
  BIO* bio = session_ ? BIO_new(memory_method()) : nullptr;
  if (bio == nullptr) throw Error("cannot start a TLS session: {}", take_openssl_error());
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(session_.get(), bio, bio);
}

void TlsStream::feed(std::string_view encrypted, const std::function<void(std::string_view)>& on_plain) {
  input_ = encrypted;
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> plain;
  while (!over_) {
    ERR_clear_error();
    const int size = established_ ? SSL_read(session_.get(), plain.data(), plain.size())
                                  : SSL_do_handshake(session_.get());
    if (size > 0) {
      if (std::exchange(established_, true)) on_plain({plain.data(), static_cast<std::size_t>(size)});
      continue;
    }
    const int reason = SSL_get_error(session_.get(), size);
    if (reason == SSL_ERROR_WANT_READ) {
      if (input_.empty()) break;
    } else {
      over_ = true;
      if (reason != SSL_ERROR_ZERO_RETURN) note_failure();
    }
  }
  input_ = {};
}

void TlsStream::note_failure() {
  const bool not_tls = !established_ && ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER;
  fault_ = take_openssl_error();
  if (not_tls) fault_ = fmt::format("the {} does not speak TLS", context_ ? "sender" : "server");
  if (const long verdict = SSL_get_verify_result(session_.get()); verdict != X509_V_OK) {
    fault_ = fmt::format("its certificate is not accepted ({})", X509_verify_cert_error_string(verdict));
  }
}

void TlsStream::write(std::string_view plain) {
  if (!established_ || !fault_.empty()) return;
  std::size_t written = 0;
  if (SSL_write_ex(session_.get(), plain.data(), plain.size(), &written) != 1) ERR_clear_error();
}

void TlsStream::close() {
  if (established_ && fault_.empty() && SSL_shutdown(session_.get()) < 0) ERR_clear_error();
}

std::string TlsStream::client_name() const {
  X509* certificate = SSL_get0_peer_certificate(session_.get());
  if (certificate == nullptr || !context_) return "";
  std::string name = context_->client_name(certificate).substr(0, 255);
  // So that a name cannot pose as another field.
  for (char& c : name) c = c > ' ' && c <= '~' && c != '=' ? c : '_';
  return name;
}

std::string TlsStream::identity() const {
  X509* certificate = SSL_get0_peer_certificate(session_.get());
  if (certificate == nullptr || !context_) return "";
  const std::string name = client_name();
  return fmt::format("{}{} fingerprint={}", name.empty() ? "" : " name=", name,
                     sha256_fingerprint(certificate));
}

std::size_t TlsStream::buffered() const {
  if (SSL_in_init(session_.get()) != 0) return kHandshakeMemory;
  const bool mid_record =
      SSL_has_pending(session_.get()) != 0 || std::string_view(SSL_rstate_string(session_.get())) == "RB";
  return mid_record ? kRecordMemory : 0;
}

}  // namespace ratchetlog
