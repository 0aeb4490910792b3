#include "libsign/files/locked_key_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "libsign/files/key_format.hpp"

namespace ratchetlog::sign {
namespace {

// So that PATH.next is beside the file itself, whatever link or working folder led there.
std::filesystem::path real_path_of(const std::filesystem::path& path) {
  std::error_code failure;
  std::filesystem::path real = std::filesystem::canonical(path, failure);
  if (failure) throw KeyError(KeyError::Cause::kFile, path.string() + ": " + failure.message());
  return real;
}

// Empty if it is missing. No other failure may pass for a torn write.
Secret read_key_bytes(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) {
    if (errno == ENOENT) return {};
    fail_on_file(file);
  }
  if (!S_ISREG(status.st_mode))
    throw KeyError(KeyError::Cause::kFile, file.string() + ": not a regular file");
  return OpenFile(file, O_RDONLY).read(std::min(static_cast<std::size_t>(status.st_size), kMaxKeyFileSize));
}

bool holds_only_zeros(const Secret& bytes) {
  return std::ranges::all_of(bytes.expose(), [](std::uint8_t byte) { return byte == 0; });
}

}  // namespace

LockedKeyFile::LockedKeyFile(const std::filesystem::path& path, Mode mode, SecretFile::Disk disk)
    : lock_(path, O_RDWR | O_NONBLOCK | (mode == Mode::kCreate ? O_CREAT | O_EXCL : 0)),
      files_(real_path_of(path), std::move(disk)) {
  // Whoever gets in between finds an empty file and lets go at once.
  if (flock(lock_.get(), LOCK_EX | (mode == Mode::kCreate ? 0 : LOCK_NB)) != 0) {
    if (errno != EWOULDBLOCK) fail_on_file(path);
    throw KeyError(KeyError::Cause::kInUse, path.string() + ": the key is in use");
  }
  if (mode == Mode::kOpen) return;
  try {
    if (holds_only_zeros(read_key_bytes(files_.next_path()))) return;
    throw KeyError(KeyError::Cause::kFile,
                   files_.next_path().string() + ": already exists, and a new key would overwrite it");
  } catch (const Error&) {
    unlink(files_.path().c_str());
    throw;
  }
}

Secret LockedKeyFile::read_whole(const std::filesystem::path& file) const {
  const Secret bytes = read_key_bytes(file);
  try {
    Secret whole = Secret::copy_of(KeyFileFields::parse(bytes.expose()).whole);
    wipe_traces();
    return whole;
  } catch (const KeyError& error) {
    throw KeyError(error.cause(), path().string() + ": " + error.what());
  }
}

Secret LockedKeyFile::read() const {
  try {
    return read_whole(path());
  } catch (const KeyError& first) {
    if (first.cause() != KeyError::Cause::kDamaged) throw;
    try {
      return read_whole(files_.next_path());
    } catch (const KeyError& second) {
      throw second.cause() == KeyError::Cause::kDamaged ? first : second;
    }
  }
}

// PATH.next is wiped only once PATH is durable, so if it is blank, the last save was completed.
void LockedKeyFile::recover(Secret content) {
  if (holds_only_zeros(read_key_bytes(files_.next_path()))) return;
  files_.restore(std::move(content));
}

void LockedKeyFile::write(Secret content) {
  if (!is(path())) {
    throw KeyError(KeyError::Cause::kFile,
                   path().string() + ": the file was moved or replaced while the key was open");
  }
  files_.install(std::move(content));
}

bool LockedKeyFile::is(const std::filesystem::path& other) const {
  struct stat ours {};
  struct stat theirs {};
  return fstat(lock_.get(), &ours) == 0 && stat(other.c_str(), &theirs) == 0 &&
         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

void LockedKeyFile::remove() const {
  for (const std::filesystem::path& file : {files_.next_path(), path()}) {
    try {
      SecretFile::system_disk().overwrite(file, {});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the failure that led here is the one to report.
    }
    unlink(file.c_str());
  }
}

}  // namespace ratchetlog::sign
