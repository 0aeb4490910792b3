#include "libsign/files/key_format.hpp"

#include "libsign/core/state.hpp"
#include "libsign/core/traces.hpp"
#include "libsign/files/text.hpp"
#include "ratchetlog/sign/sha256.hpp"

namespace ratchetlog::sign {
namespace {

constexpr std::string_view kSigningKeyTitle = "ratchetlog signing key 1\n";

Digest key_file_checksum(Bytes fields) {
  return without_traces(kSigningStack, [&] { return Sha256().update(fields).finish(); });
}

}  // namespace

Secret encode_key_file(const SigningKey& key, Passphrase* passphrase) {
  const Bytes spec = bytes_of(key.scheme()->traits().spec);
  Secret state = key.serialise();
  if (passphrase != nullptr) state = passphrase->encrypt(state.expose(), spec);
  return without_traces(kSigningStack, [&] {
    StateWriter file;
    file.put(bytes_of(kSigningKeyTitle));
    for (const Bytes field : {spec, state.expose()}) {
      file.put(field.size());
      file.put(field);
    }
    file.put(key_file_checksum(file.expose()));
    return Secret::copy_of(file.expose());
  });
}

KeyFileFields KeyFileFields::parse(Bytes file) {
  refuse_later_format(text_of(file), "signing key");
  if (!text_of(file).starts_with(kSigningKeyTitle))
    throw KeyError(KeyError::Cause::kDamaged, "not a signing key of ratchetlog-sign");
  Bytes rest = file.subspan(kSigningKeyTitle.size());
  const auto take = [&](std::uint64_t size) {
    if (size > rest.size()) throw KeyError(KeyError::Cause::kDamaged, "damaged signing key: cut short");
    return std::exchange(rest, rest.subspan(size)).first(size);
  };
  KeyFileFields fields;
  fields.spec = take(from_big_endian(take(8)));
  fields.state = take(from_big_endian(take(8)));
  const Digest checksum = key_file_checksum(file.first(file.size() - rest.size()));
  if (!same_bytes(take(kDigestSize), checksum))
    throw KeyError(KeyError::Cause::kDamaged, "damaged signing key: wrong checksum");
  fields.whole = file.first(file.size() - rest.size());
  return fields;
}

SigningKey KeyFileFields::open(Passphrase* passphrase, const Registry& registry) const {
  SchemePtr scheme = registry.parse(text_of(spec));
  if (is_encrypted(state) != (passphrase != nullptr)) {
    throw KeyError(KeyError::Cause::kPassphrase,
                   passphrase == nullptr ? "the key is encrypted, and no passphrase was given"
                                         : "a passphrase was given, but the key is not encrypted");
  }
  if (passphrase == nullptr) return SigningKey::load(std::move(scheme), state);
  return SigningKey::load(std::move(scheme), passphrase->decrypt(state, spec).expose());
}

}  // namespace ratchetlog::sign
