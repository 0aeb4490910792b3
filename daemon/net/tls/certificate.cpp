#include "daemon/net/tls/certificate.hpp"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cctype>
#include <cerrno>

#include "daemon/net/pem_file.hpp"
#include "daemon/net/tls/x509.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

std::string alternative_name(const std::string& name) {
  in6_addr address{};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1 || inet_pton(AF_INET6, name.c_str(), &address) == 1)
    return "IP:" + name;
  const std::string_view rest = std::string_view(name).substr(name.starts_with("*.") ? 2 : 0);
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  };
  if (rest.empty() || name.size() > 253 || !std::ranges::all_of(rest, in_name)) {
    throw Error("{:?} is neither a host name nor an address", name);
  }
  return "DNS:" + name;
}

bool add_extension(X509* certificate, int kind, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()),
                                        X509_EXTENSION_free);
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

bool self_sign(X509* certificate, EVP_PKEY* key, const std::string& name, const std::string& alternative) {
  const Owned<BIGNUM> serial(BN_new(), BN_free);
  X509_NAME* subject = X509_get_subject_name(certificate);
  const std::string common_name = name.substr(0, ub_common_name);
  return serial && BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
         BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
         X509_set_version(certificate, X509_VERSION_3) == 1 &&
         // From yesterday, for senders whose clocks are behind.
         X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr &&
         X509_time_adj_ex(X509_getm_notAfter(certificate), 3653, 0, nullptr) != nullptr &&
         X509_NAME_add_entry_by_NID(subject, NID_commonName, MBSTRING_ASC,
                                    reinterpret_cast<const unsigned char*>(common_name.c_str()), -1, -1,
                                    0) == 1 &&
         X509_set_issuer_name(certificate, subject) == 1 && X509_set_pubkey(certificate, key) == 1 &&
         add_extension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
         add_extension(certificate, NID_ext_key_usage, "serverAuth,clientAuth") &&
         add_extension(certificate, NID_subject_key_identifier, "hash") &&
         add_extension(certificate, NID_subject_alt_name, alternative) &&
         X509_sign(certificate, key, EVP_sha256()) > 0;
}

}  // namespace

std::string make_certificate(const std::string& name, const std::filesystem::path& certificate,
                             const std::filesystem::path& key) {
  const std::string alternative = alternative_name(name);
  if (weakly_canonical(absolute(certificate)) == weakly_canonical(absolute(key)))
    throw Error("{}: the certificate and the key need a file each", key.string());
  NewFile key_file(key, 0600);
  NewFile certificate_file(certificate, 0644);

  // RSA, because the one cipher suite that every sender must have (RFC 9662) needs it.
  const Owned<EVP_PKEY> pair(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{3072}), EVP_PKEY_free);
  const Owned<X509> made(X509_new(), X509_free);
  if (!pair || !made || !self_sign(made.get(), pair.get(), name, alternative)) {
    throw Error("cannot make a certificate: {}", take_openssl_error());
  }
  append_pem(key_file, [&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, pair.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  append_pem(certificate_file, [&](BIO* out) { return PEM_write_bio_X509(out, made.get()); });
  key_file.publish();
  certificate_file.publish();
  return sha256_fingerprint(made.get());
}

}  // namespace ratchetlog
