// What is read from a certificate, and ownership of OpenSSL's objects.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ratchetlog {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// The first of OpenSSL's pending errors, in words. Clears them all.
std::string take_openssl_error();

// RFC 5425's form: "sha-256:0A:1B:...".
std::string sha256_fingerprint(const X509* certificate);
std::string sha1_fingerprint(const X509* certificate);

// Its dNSNames or, if it has none, its common names. They may hold any bytes.
std::vector<std::string> names_in(const X509* certificate);

// The one of those that matches the first of `wanted` that any does. Either side may have * as its whole
// first label, which stands for one label.
std::optional<std::string> matching_name(X509* certificate, const std::vector<std::string>& wanted);

}  // namespace ratchetlog
