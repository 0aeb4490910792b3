// A document key's two files, which one process at a time may have open. Its calls throw KeyError.
#pragma once

#include "libsign/files/file_io.hpp"
#include "ratchetlog/sign/secret_file.hpp"

namespace ratchetlog::sign {

class LockedKeyFile {
 public:
  enum class Mode { kOpen, kCreate };

  LockedKeyFile(const std::filesystem::path& path, Mode mode, SecretFile::Disk disk);

  const std::filesystem::path& path() const { return files_.path(); }

  // The copy that counts. Writes nothing.
  Secret read() const;

  // After read(), with what it gave: completes or undoes the save that a crash has cut short, if any.
  void recover(Secret content);

  void write(Secret content);

  // Whether `other` names the file that is locked.
  bool is(const std::filesystem::path& other) const;

  // Of a key that was never whole on the disk.
  void remove() const;

 private:
  Secret read_whole(const std::filesystem::path& file) const;

  OpenFile lock_;  // The file keeps its inode for good, so every name for it leads to this lock.
  SecretFile files_;
};

}  // namespace ratchetlog::sign
