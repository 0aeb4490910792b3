// The headers by which an HTTP receiver knows us. They come from files, so that no secret is in the settings.
#pragma once

#include <string>
#include <vector>

#include "daemon/output/forward/options/settings.hpp"

namespace ratchetlog::forward {

class Credentials {
 public:
  Credentials() = default;

  // Throws Error, which names the file and quotes none of it.
  explicit Credentials(const Settings& settings);

  // Each is "Name: value".
  const std::vector<std::string>& headers() const { return headers_; }

  // Takes the secrets out of a receiver's answer, which may repeat them.
  void hide_in(std::string& text) const;

 private:
  std::vector<std::string> headers_;
};

}  // namespace ratchetlog::forward
