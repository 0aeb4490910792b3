#include "daemon/seal/key_files.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "schema/base/file_io.hpp"
#include "schema/base/version.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {

std::optional<SecretKeyFile> KeyFiles::read_staged() const {
  try {
    return load_secret_key(folder_.next_key());
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;  // Between updates it is all zeros.
  }
}

Signer KeyFiles::signer_from(const SecretKeyFile& file, const sign::Registry& registry) const {
  try {
    return Signer::from_file(file, registry);
  } catch (const std::runtime_error& error) {
    throw Error("{}: {}", folder_.secret_key().string(), error.what());
  }
}

Signer KeyFiles::load(const sign::Registry& registry) {
  if (access(folder_.secret_key().c_str(), R_OK) != 0 && errno != ENOENT) {
    fail_on(folder_.secret_key());
  }
  std::optional<SecretKeyFile> file;
  try {
    file = load_secret_key(folder_.secret_key());
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    file = read_staged();
    if (!file) throw UnusableKey(error.what());
  }
  return signer_from(*file, registry);
}

std::optional<Signer> KeyFiles::load_staged(const Digest& identity, const sign::Registry& registry) {
  const std::optional<SecretKeyFile> file = read_staged();
  if (!file || file->public_key.identity() != identity) return std::nullopt;
  return signer_from(*file, registry);
}

std::optional<mode_t> KeyFiles::open_mode() const {
  struct stat status {};
  const bool is_open =
      stat(folder_.secret_key().c_str(), &status) == 0 && (status.st_mode & (S_IRGRP | S_IROTH)) != 0;
  return is_open ? std::optional(status.st_mode & 0777) : std::nullopt;
}

void KeyFiles::make_room_for(const Signer& signer) {
  host_.allocate(folder_.secret_key(), signer.to_file().encode().size(), kOwnerOnly);
}

void KeyFiles::stage(const Signer& signer) {
  finish_install();
  make_room_for(signer);
  host_.write_durably(folder_.next_key(), signer.to_file().encode().expose(), kOwnerOnly);
}

void KeyFiles::install(const Signer& signer) {
  finish_install();
  sign::Secret encoded = signer.to_file().encode();
  // If a crash left the staged file as the only whole copy, these are the same bytes, which cannot tear it.
  host_.write_durably(folder_.next_key(), encoded.expose(), kOwnerOnly);
  half_installed_ = std::move(encoded);
  finish_install();
  // No sync: all that a power cut can bring back is the current key, and the next update overwrites that.
  host_.overwrite(folder_.next_key(), {}, kOwnerOnly);
}

void KeyFiles::finish_install() {
  if (half_installed_.empty()) return;
  host_.write_durably(folder_.secret_key(), half_installed_.expose(), kOwnerOnly);
  half_installed_ = {};
}

}  // namespace ratchetlog
