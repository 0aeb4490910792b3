#include "schema/log/format/secret_key.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <ratchetlog/sign/sha256.hpp>

#include <cstring>

#include "schema/base/descriptor.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/version.hpp"
#include "schema/log/format/seal.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kSecretKeyTitle = "ratchetlog secret key 1\n";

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
  header.bytes(bytes_of(kSecretKeyTitle)).integer(period).counted(bytes_of(public_key.text()));
  header.integer(static_cast<std::uint32_t>(state.size()));
  const Digest checksum = sign::Sha256().update(header.view()).update(state.expose()).finish();
  return joined_secret({header.view(), state.expose(), checksum});
}

SecretKeyFile SecretKeyFile::decode(Bytes encoded) {
  ByteReader in(encoded);
  if (text_of(in.bytes(kSecretKeyTitle.size())) != kSecretKeyTitle)
    throw Error("not a ratchetlog secret key");
  const auto period = in.integer<std::int64_t>();
  const Bytes public_key = in.counted();
  const Bytes state = in.counted();
  const Bytes summed = encoded.first(encoded.size() - in.rest().size());
  if (in.digest() != sign::Sha256().update(summed).finish())
    throw Error("damaged secret key: wrong checksum");

  SecretKeyFile file{PublicKeyFile::parse(text_of(public_key)), period, sign::Secret::copy_of(state)};
  if (period < file.public_key.first_period() || period >= kMaxOrdinal) {
    throw Error("damaged secret key: impossible period");
  }
  return file;
}

SecretKeyFile SecretKeyFile::load(const std::filesystem::path& path) {
  const sign::Secret encoded = read_secret_file(path, kMaxSize);
  refuse_newer_format(text_of(encoded.expose()), "secret key", path);
  try {
    return decode(encoded.expose());
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

sign::Secret read_secret_file(const std::filesystem::path& path, std::size_t limit) {
  // O_NONBLOCK, or a named pipe in the file's place would hang the reader.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) fail_on(path);
  if (!S_ISREG(status.st_mode)) throw Error("{}: not a regular file", path.string());
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit) throw Error("{}: larger than {} bytes; is it the right file?", path.string(), limit);

  sign::Secret content(size);
  const ssize_t got = read(file.get(), content.expose_for_writing().data(), size);
  if (got != status.st_size)
    throw Error("{}: {}", path.string(), got < 0 ? std::strerror(errno) : "cut short");
  return content;
}

}  // namespace ratchetlog
