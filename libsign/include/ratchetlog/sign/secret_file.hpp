// Replaces a secret on the disk so that no crash loses it and the old one is erased.
//
// PATH is overwritten in place, since a file that is replaced gives up its blocks unwiped. Each new content
// goes into PATH.next first, so a torn write loses nothing. The content must carry its own length and a
// checksum. A reader takes PATH if that is whole, and otherwise PATH.next.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>

#include "ratchetlog/sign/secret.hpp"

namespace ratchetlog::sign {

// Writes from the start of a file that has just been opened, and zeros whatever is left of it. It takes away
// permissions beyond `mode` first. False, with errno set, if it fails.
[[nodiscard]] bool overwrite_in_place(int descriptor, Bytes content, mode_t mode);

// It takes no lock: the caller must be the only writer. A call that throws may be repeated.
class SecretFile {
 public:
  // The calls that reach the disk, for a program that sets owners or injects faults. Both throw on failure.
  struct Disk {
    std::function<void(const std::filesystem::path&, Bytes)> overwrite;  // Creates the file if need be.
    std::function<void(const std::filesystem::path&)> sync;              // A file or a folder.
  };

  // Makes files with mode 0600, follows no link, and throws KeyError.
  static Disk system_disk();

  explicit SecretFile(std::filesystem::path path, Disk disk = system_disk());

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path next_path() const { return path_.string() + ".next"; }

  // Makes `content` durable in PATH.next, and leaves PATH as it is.
  void stage(Bytes content);

  // Makes `content` durable in PATH, and every other content gone. If a crash has left PATH.next as the only
  // copy that counts, first install those same bytes: writing them again cannot tear it.
  void install(Secret content);

  // Makes PATH hold `content`, which a reader has just found there or in PATH.next, and wipes PATH.next.
  void restore(Secret content);

  // Completes an install() that failed after PATH.next was durable. The other calls do this first.
  void finish_install();

 private:
  void write_durably(const std::filesystem::path& file, Bytes content) const;

  std::filesystem::path path_;
  Disk disk_;
  Secret half_installed_;  // What is staged, while PATH may be torn.
};

}  // namespace ratchetlog::sign
