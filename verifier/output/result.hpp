// Writes to standard output, and turns a failed write into an error, so that no result is cut short unseen.
#pragma once

#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "schema/base/error.hpp"

namespace ratchetlog {

// As when a pager quits, or `head` has seen enough.
class ReaderLeft : public Error {
 public:
  ReaderLeft() : Error("standard output: the reader has left") {}
};

// To standard output. Throws Error.
inline void write_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    if (errno == EPIPE) throw ReaderLeft();
    throw Error("standard output: {}", std::strerror(errno));
  }
}

// Gathers many small results into few writes.
class ResultBuffer {
 public:
  std::string& text() { return text_; }

  void flush_if_full() {
    if (text_.size() >= kBlockSize) flush();
  }

  void flush() {
    write_result(text_);
    text_.clear();
  }

 private:
  static constexpr std::size_t kBlockSize = 64 << 10;

  std::string text_;
};

}  // namespace ratchetlog
