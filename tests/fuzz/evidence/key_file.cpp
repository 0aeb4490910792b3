#include <cstdlib>

#include "schema/base/error.hpp"
#include "schema/log/format/secret_key.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(data, size);
  std::optional<PublicKeyFile> key;
  try {
    key = text_of(input).starts_with("ratchetlog secret") ? SecretKeyFile::decode(input).public_key
                                                          : PublicKeyFile::parse(text_of(input));
  } catch (const Error&) {
    return 0;
  }
  // What was accepted must survive being written out, alone and inside a secret key.
  if (PublicKeyFile::parse(key->text()).identity() != key->identity()) std::abort();
  const SecretKeyFile secret{*key, key->first_period(), sign::Secret::copy_of(input)};
  if (SecretKeyFile::decode(secret.encode().expose()).public_key.identity() != key->identity()) std::abort();
  return 0;
}
