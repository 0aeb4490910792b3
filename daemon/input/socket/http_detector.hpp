// Tells whether a stream that should be syslog starts with an HTTP request. Its headers would be sealed as
// messages, tokens included.
#pragma once

#include <string>
#include <string_view>

namespace ratchetlog::input {

class HttpDetector {
 public:
  enum class Verdict { kUndecided, kHttp, kOther };

  // Keeps the bytes while it is undecided, which is never beyond the end of a message.
  Verdict feed(std::string_view bytes);

  Verdict verdict() const { return verdict_; }

  // What came before the bytes that decided it.
  std::string take_held();
  std::size_t buffered() const { return held_.size(); }

 private:
  Verdict verdict_ = Verdict::kUndecided;
  std::string held_;
};

}  // namespace ratchetlog::input
