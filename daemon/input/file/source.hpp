// A stream of bytes. A file is read through a stack of these: the file, its compression, its encoding.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "schema/base/error.hpp"

namespace ratchetlog {

// The fault lies with what is being read, and not with the log that it goes to.
class BadInput : public Error {
 public:
  using Error::Error;
};

class Source {
 public:
  virtual ~Source() = default;

  // Some more bytes, valid until the next call; none at the end. Throws BadInput, without the file's name.
  virtual std::string_view next() = 0;
};

// Lets the start of a stream be examined before it is read.
class Lookahead : public Source {
 public:
  explicit Lookahead(std::unique_ptr<Source> inner) : inner_(std::move(inner)) {}

  // At least `size` bytes, unless the stream or its first line ends sooner: a pipe may have no more
  // to give for a long time. Only before next().
  std::string_view peek(std::size_t size) {
    while (start_.size() < size && start_.find('\n', kLongestSignature) == std::string::npos) {
      const std::string_view more = inner_->next();
      if (more.empty()) break;
      start_ += more;
    }
    return start_;
  }

  // Of the bytes that peek() has shown.
  void skip(std::size_t count) { start_.erase(0, count); }

  std::string_view next() override {
    return std::exchange(started_, true) || start_.empty() ? inner_->next() : start_;
  }

  static constexpr std::size_t kLongestSignature = 8;

 private:
  std::unique_ptr<Source> inner_;
  std::string start_;
  bool started_ = false;
};

}  // namespace ratchetlog
