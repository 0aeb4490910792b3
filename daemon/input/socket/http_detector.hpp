// Tells whether a stream that should be syslog starts with an HTTP request. Its headers would be sealed as
// messages, tokens included. It looks past a PROXY header, which a proxy that is not listed may have put
// first.
#pragma once

#include <string>
#include <string_view>

#include "daemon/input/socket/proxy_header.hpp"

namespace ratchetlog::input {

class HttpDetector {
 public:
  enum class Verdict { kUndecided, kHttp, kOther };

  // Keeps the bytes while it is undecided, which is never beyond the end of a message other than that header.
  Verdict feed(std::string_view bytes);

  Verdict verdict() const { return verdict_; }

  // What came before the bytes that decided it.
  std::string take_held();
  std::size_t buffered() const { return held_.size(); }

 private:
  Verdict verdict_ = Verdict::kUndecided;
  ProxyHeader proxy_header_;
  std::string held_;
  std::size_t line_start_ = 0;  // In `held_`.
};

}  // namespace ratchetlog::input
