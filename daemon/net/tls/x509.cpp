#include "daemon/net/tls/x509.hpp"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <array>
#include <cstring>
#include <string_view>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

std::string fingerprint_with(const X509* certificate, const EVP_MD* hash, std::string label) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  // An empty digest matches no configured fingerprint.
  if (X509_digest(certificate, hash, digest.data(), &size) != 1) size = 0;
  for (unsigned i = 0; i < size; ++i) label += fmt::format(":{:02X}", digest[i]);
  return label;
}

void add_as_utf8(std::vector<std::string>& names, const ASN1_STRING* name) {
  unsigned char* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, name);
  names.push_back(size > 0 ? std::string(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size))
                           : "");
  OPENSSL_free(bytes);
}

}  // namespace

std::string take_openssl_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const char* reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  return reason != nullptr ? reason : "unknown error";
}

std::string sha256_fingerprint(const X509* certificate) {
  return fingerprint_with(certificate, EVP_sha256(), "sha-256");
}

std::string sha1_fingerprint(const X509* certificate) {
  return fingerprint_with(certificate, EVP_sha1(), "sha-1");
}

std::vector<std::string> names_in(const X509* certificate) {
  std::vector<std::string> names;
  const Owned<GENERAL_NAMES> alternatives(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(alternatives.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(alternatives.get(), i);
    if (name->type == GEN_DNS) add_as_utf8(names, name->d.dNSName);
  }
  if (!names.empty()) return names;

  const X509_NAME* subject = X509_get_subject_name(certificate);
  for (int i = -1; (i = X509_NAME_get_index_by_NID(subject, NID_commonName, i)) >= 0;) {
    add_as_utf8(names, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i)));
  }
  return names;
}

std::optional<std::string> matching_name(X509* certificate, const std::vector<std::string>& wanted) {
  constexpr unsigned kRules = X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_SINGLE_LABEL_SUBDOMAINS;
  for (std::string_view name : wanted) {
    if (name.starts_with("*.")) name.remove_prefix(1);  // OpenSSL writes "*.example.org" as ".example.org".
    char* found = nullptr;
    if (X509_check_host(certificate, name.data(), name.size(), kRules, &found) != 1) continue;
    const Owned<char> matched(found, [](char* text) { OPENSSL_free(text); });
    if (found != nullptr && found[0] != '.') return found;
  }
  return std::nullopt;
}

}  // namespace ratchetlog
