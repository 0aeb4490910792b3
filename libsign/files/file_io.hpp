// The system calls behind key files. They throw KeyError, naming the file and the cause.
#pragma once

#include <unistd.h>

#include <filesystem>

#include "ratchetlog/sign/key_error.hpp"
#include "ratchetlog/sign/secret.hpp"

namespace ratchetlog::sign {

// Takes the cause from errno.
[[noreturn]] void fail_on_file(const std::filesystem::path& file);

class OpenFile {
 public:
  // A new file is for its owner alone.
  OpenFile(std::filesystem::path file, int flags);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  int get() const { return descriptor_; }

  // To the file's end or to `most` bytes, straight into locked memory.
  Secret read(std::size_t most) const;

 private:
  std::filesystem::path file_;
  int descriptor_;
};

}  // namespace ratchetlog::sign
