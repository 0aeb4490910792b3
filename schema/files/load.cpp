#include "schema/files/load.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "schema/base/file_io.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog {

PublicKeyFile load_public_key(const std::filesystem::path& path) {
  return parse_small_file(path, PublicKeyFile::kMaxSize, PublicKeyFile::parse);
}

Checkpoint load_checkpoint(const std::filesystem::path& path) {
  return parse_small_file(path, 4 << 20, Checkpoint::parse);
}

Enrolment load_enrolment(const std::filesystem::path& path) {
  return parse_small_file(path, 64 << 10, Enrolment::parse);
}

TsaRoots load_tsa_roots(const std::filesystem::path& path) {
  return parse_small_file(path, 4 << 20, TsaRoots::parse);
}

SecretKeyFile load_secret_key(const std::filesystem::path& path) {
  const sign::Secret encoded = read_secret_file(path, SecretKeyFile::kMaxSize);
  try {
    return SecretKeyFile::decode(encoded.expose());
  } catch (const NewerFormat& error) {
    throw NewerFormat("{}: {}", path.string(), error.what());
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
