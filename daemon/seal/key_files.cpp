#include "daemon/seal/key_files.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "schema/base/file_io.hpp"
#include "schema/base/version.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {
namespace {

// These stay readable, so that a verifier can tell from a stolen key when it was stolen.
Buffer clear_fields_of(const SecretKeyFile& file) {
  return ByteWriter().integer(file.period).bytes(bytes_of(file.public_key.text())).take();
}

}  // namespace

KeyFiles::KeyFiles(Folder folder, Host& host)
    : folder_(std::move(folder)),
      host_(host),
      files_(folder_.secret_key(),
             {.overwrite = [&host](const std::filesystem::path& file,
                                   Bytes content) { host.overwrite(file, content, kOwnerOnly); },
              .sync = [&host](const std::filesystem::path& path) { host.sync(path); }}),
      for_writing_(folder_.passphrase) {}

std::optional<SecretKeyFile> KeyFiles::read_staged() const {
  try {
    return load_secret_key(folder_.next_key());
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;  // Between updates it is all zeros.
  }
}

SecretKeyFile KeyFiles::read_current() const {
  if (access(folder_.secret_key().c_str(), R_OK) != 0 && errno != ENOENT) {
    fail_on(folder_.secret_key());
  }
  try {
    return load_secret_key(folder_.secret_key());
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    std::optional<SecretKeyFile> staged = read_staged();
    if (!staged) throw UnusableKey(error.what());
    return std::move(*staged);
  }
}

// The file's checksum was right, so a failure here is no damage, and must never lead to a fresh key.
SecretKeyFile KeyFiles::decrypted(SecretKeyFile file) const {
  if (!sign::is_encrypted(file.state.expose())) return file;
  if (!folder_.passphrase) {
    throw Error(
        "{}: the key is encrypted, and no passphrase was given; ratchetlogd takes it from "
        "key.passphrase_file "
        "or the credential {}, and ratchetlogctl from --passphrase-file",
        folder_.secret_key().string(), kPassphraseCredential);
  }
  try {
    file.state = folder_.passphrase->decrypt(file.state.expose(), clear_fields_of(file));
  } catch (const sign::Error& error) {
    throw Error("{}: {}", folder_.secret_key().string(), error.what());
  }
  return file;
}

Signer KeyFiles::signer_from(SecretKeyFile file, const sign::Registry& registry) const {
  const SecretKeyFile plain = decrypted(std::move(file));
  try {
    return Signer::from_file(plain, registry);
  } catch (const std::runtime_error& error) {
    throw Error("{}: {}", folder_.secret_key().string(), error.what());
  }
}

Signer KeyFiles::load(const sign::Registry& registry) { return signer_from(read_current(), registry); }

std::optional<Signer> KeyFiles::load_staged(const Digest& identity, const sign::Registry& registry) {
  std::optional<SecretKeyFile> file = read_staged();
  if (!file || file->public_key.identity() != identity) return std::nullopt;
  return signer_from(std::move(*file), registry);
}

std::optional<bool> KeyFiles::is_encrypted() const {
  try {
    return sign::is_encrypted(read_current().state.expose());
  } catch (const UnusableKey&) {
    return std::nullopt;
  } catch (const NewerFormat&) {
    return std::nullopt;
  }
}

void KeyFiles::require_own_passphrase() const {
  const std::optional<bool> encrypted = is_encrypted();
  if (encrypted == true) decrypted(read_current());
  if (encrypted == false && folder_.passphrase) {
    throw Error(
        "{}: a passphrase was given, but the key is not encrypted; 'ratchetlogctl encrypt-key' does that",
        folder_.secret_key().string());
  }
}

std::optional<mode_t> KeyFiles::open_mode() const {
  struct stat status {};
  const bool is_open =
      stat(folder_.secret_key().c_str(), &status) == 0 && (status.st_mode & (S_IRGRP | S_IROTH)) != 0;
  return is_open ? std::optional(status.st_mode & 0777) : std::nullopt;
}

sign::Secret KeyFiles::encode(const Signer& signer) const {
  SecretKeyFile file = signer.to_file();
  if (for_writing_) file.state = for_writing_->encrypt(file.state.expose(), clear_fields_of(file));
  return file.encode();
}

void KeyFiles::make_room_for(const Signer& signer) {
  host_.allocate(folder_.secret_key(), encode(signer).size(), kOwnerOnly);
}

void KeyFiles::stage(const Signer& signer) {
  files_.finish_install();
  make_room_for(signer);
  files_.stage(encode(signer).expose());
}

// If a crash left the staged file as the only whole copy, these are the same bytes, which cannot tear it.
void KeyFiles::install(const Signer& signer) { files_.install(encode(signer)); }

}  // namespace ratchetlog
