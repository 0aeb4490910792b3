// A witness and a time-stamp authority whose clocks a test sets. The end-to-end tests have real ones.
#pragma once

#include <openssl/pem.h>
#include <openssl/ts.h>
#include <openssl/x509v3.h>
#include <sodium.h>

#include "schema/base/error.hpp"
#include "schema/log/attest/time_stamp.hpp"

namespace ratchetlog::test {

class TestWitness {
 public:
  explicit TestWitness(std::string name) : key_{std::move(name), NoteKey::Type::kCosignature} {
    crypto_sign_keypair(key_.key.data(), secret_.data());
  }

  const NoteKey& key() const { return key_; }

  std::string cosign(const Checkpoint& checkpoint, Micros time) const {
    const std::string note = checkpoint.text();
    const std::string text =
        fmt::format("cosignature/v1\ntime {}\n{}", time / kSecond, note.substr(0, note.find("\n\n") + 1));
    Buffer signature(crypto_sign_BYTES);
    crypto_sign_detached(signature.data(), nullptr, bytes_of(text).data(), text.size(), secret_.data());
    return SignatureLine{key_.name, key_.id(), ByteWriter().integer(time / kSecond).bytes(signature).take()}
        .text();
  }

 private:
  NoteKey key_;
  std::array<std::uint8_t, crypto_sign_SECRETKEYBYTES> secret_{};
};

// OpenSSL's own responder, with a self-signed certificate.
class TestAuthority {
 public:
  TestAuthority(std::filesystem::path root_file, Micros valid_from, Micros valid_to)
      : root(std::move(root_file)) {
    X509* made = certificate_.get();
    X509_set_version(made, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(made), 1);
    ASN1_TIME_set(X509_getm_notBefore(made), valid_from / kSecond);
    ASN1_TIME_set(X509_getm_notAfter(made), valid_to / kSecond);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC, bytes_of("tsa").data(), 3, -1,
                               0);
    X509_set_issuer_name(made, X509_get_subject_name(made));
    X509_set_pubkey(made, key_.get());
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, nullptr, NID_ext_key_usage, "critical,timeStamping"),
        X509_EXTENSION_free);
    X509_add_ext(made, extension.get(), -1);
    X509_sign(made, key_.get(), EVP_sha256());
    PEM_write_bio_X509(Owned<BIO>(BIO_new_file(root.c_str(), "w"), BIO_free_all).get(), made);
  }

  Buffer reply(Bytes request, Micros time) const {
    const Owned<TS_RESP_CTX> context(TS_RESP_CTX_new(), TS_RESP_CTX_free);
    TS_RESP_CTX_set_signer_cert(context.get(), certificate_.get());
    TS_RESP_CTX_set_signer_key(context.get(), key_.get());
    TS_RESP_CTX_set_signer_digest(context.get(), EVP_sha256());
    TS_RESP_CTX_set_def_policy(context.get(), OBJ_nid2obj(NID_any_policy));
    TS_RESP_CTX_add_md(context.get(), EVP_sha256());
    TS_RESP_CTX_set_accuracy(context.get(), accuracy_seconds, 0, 0);
    const auto tell_time = [](TS_RESP_CTX*, void* now, long* seconds, long* micros) {
      *seconds = *static_cast<Micros*>(now) / kSecond;
      *micros = 0;
      return 1;
    };
    TS_RESP_CTX_set_time_cb(context.get(), tell_time, &time);
    const Owned<BIO> input(BIO_new_mem_buf(request.data(), static_cast<int>(request.size())), BIO_free_all);
    const Owned<TS_RESP> response(TS_RESP_create_response(context.get(), input.get()), TS_RESP_free);
    Buffer der(static_cast<std::size_t>(i2d_TS_RESP(response.get(), nullptr)));
    unsigned char* position = der.data();
    i2d_TS_RESP(response.get(), &position);
    return der;
  }

  TimeStamp stamp(const Digest& imprint, Micros time) const {
    return TimeStamp::from_reply(reply(TimeStamp::request(imprint, 7), time), imprint, 7);
  }
  std::string stamp(const Checkpoint& checkpoint, Micros time) const {
    return stamp(stamp_imprint(checkpoint), time).line().text();
  }

  std::filesystem::path root;
  int accuracy_seconds = 0;

 private:
  template <typename Object>
  using Owned = std::unique_ptr<Object, void (*)(Object*)>;

  Owned<EVP_PKEY> key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  Owned<X509> certificate_{X509_new(), X509_free};
};

}  // namespace ratchetlog::test
