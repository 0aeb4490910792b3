// The file that a device makes to be enrolled. Whoever keeps a copy off the log's host is the authority
// on which key is that device's. It holds no secret.
#pragma once

#include <string>

#include "schema/base/bytes.hpp"

namespace ratchetlog {

struct Enrolment {
  std::string name;
  Digest log{};
  Digest id{};  // The device's first one-time public key.

  // Takes the text as people save it. Throws Error.
  static Enrolment parse(std::string_view text);

  std::string text() const;
};

inline constexpr std::string_view kDeviceNameRule =
    "1 to 64 letters, digits and . _ - :, of which the first is a letter or a digit";

[[nodiscard]] bool is_device_name(std::string_view name);

}  // namespace ratchetlog
