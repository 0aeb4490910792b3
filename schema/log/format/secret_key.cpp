#include "schema/log/format/secret_key.hpp"

#include <ratchetlog/sign/passphrase.hpp>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/error.hpp"
#include "schema/base/version.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kSecretKeyTitle = "ratchetlog secret key 1\n";

// To release 1.0.0 this is a later format, which it leaves alone, and not a damaged key to be replaced.
constexpr std::string_view kEncryptedKeyTitle = "ratchetlog secret key 2 encrypted\n";

std::string_view title_for(Bytes state) {
  return sign::is_encrypted(state) ? kEncryptedKeyTitle : kSecretKeyTitle;
}

}  // namespace

sign::Secret joined_secret(std::initializer_list<Bytes> parts) {
  std::size_t size = 0;
  for (const Bytes part : parts) size += part.size();
  sign::Secret whole(size);
  auto out = whole.expose_for_writing().begin();
  for (const Bytes part : parts) out = std::ranges::copy(part, out).out;
  return whole;
}

sign::Secret SecretKeyFile::encode() const {
  ByteWriter header;
  header.bytes(bytes_of(title_for(state.expose()))).integer(period).counted(bytes_of(public_key.text()));
  header.integer(static_cast<std::uint32_t>(state.size()));
  const Digest checksum = sign::Sha256().update(header.view()).update(state.expose()).finish();
  return joined_secret({header.view(), state.expose(), checksum});
}

SecretKeyFile SecretKeyFile::decode(Bytes encoded) {
  const bool is_encrypted = text_of(encoded).starts_with(kEncryptedKeyTitle);
  if (!is_encrypted) refuse_newer_format(text_of(encoded), "secret key");
  const std::string_view title = is_encrypted ? kEncryptedKeyTitle : kSecretKeyTitle;
  ByteReader in(encoded);
  if (text_of(in.bytes(title.size())) != title) throw Error("not a ratchetlog secret key");
  const auto period = in.integer<std::int64_t>();
  const Bytes public_key = in.counted();
  const Bytes state = in.counted();
  const Bytes summed = encoded.first(encoded.size() - in.rest().size());
  if (in.digest() != sign::Sha256().update(summed).finish())
    throw Error("damaged secret key: wrong checksum");
  if (title != title_for(state)) throw Error("damaged secret key: its title does not go with its state");

  SecretKeyFile file{PublicKeyFile::parse(text_of(public_key)), period, sign::Secret::copy_of(state)};
  if (period < file.public_key.first_period() || period >= kMaxOrdinal) {
    throw Error("damaged secret key: impossible period");
  }
  return file;
}

}  // namespace ratchetlog
