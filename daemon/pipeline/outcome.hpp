// The answer to a request on the control socket.
#pragma once

#include <string>

namespace ratchetlog {

// The result of a request, in words for whoever made it.
struct Outcome {
  bool ok = true;
  std::string text;
};

}  // namespace ratchetlog
