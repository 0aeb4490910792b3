// The settings that say where checkpoints go: witnesses, time-stamp authorities, a folder and a command.
#pragma once

#include <optional>

#include "daemon/config/setting.hpp"

namespace ratchetlog {

// A witness or a time-stamp authority.
struct AttesterConfig {
  std::string url;
  std::filesystem::path ca;     // For HTTPS, in place of the system's roots; or empty.
  std::string key;              // A witness's.
  std::filesystem::path roots;  // An authority's.

  // Without the password or the query, either of which may be a secret.
  std::string public_url() const;

  bool operator==(const AttesterConfig&) const = default;
};

struct PublishConfig {
  std::optional<std::filesystem::path> folder;
  std::vector<std::string> command;  // The program and its arguments.
  std::vector<AttesterConfig> witnesses;
  std::vector<AttesterConfig> authorities;
  Micros stamp_interval = 0;
  Micros timeout = 10 * kSecond;
  Micros prune_hold = 7 * kDay;
};

std::span<const Setting> publish_settings();

}  // namespace ratchetlog
