// Where the log is shipped and forwarded to. This reads only what all destinations share: each kind, in
// daemon/output, gives the address and the options their meaning.
#pragma once

#include <optional>

#include "daemon/config/setting.hpp"
#include "daemon/net/tls/settings.hpp"

namespace ratchetlog {

// SCHEME://ADDRESS?OPTIONS, or a table with `url` and the options. What reads an option throws Error.
struct DestinationUrl {
  Assignment url;                   // As typed, so it may hold a secret. Use it to reject(), and for `base`.
  std::string scheme;               // In lower case.
  std::string address;              // Not decoded.
  std::vector<Assignment> options;  // In a URL, values with commas are lists.

  // Without the options, and so without secrets.
  std::string text() const { return scheme + "://" + address; }

  // Null if it is absent.
  const Assignment* option(std::string_view name) const;

  // Rejects any other option.
  void allow_only(const std::vector<std::string_view>& names) const;

  // From the options `ca`, `cert` and `key`.
  TlsClientSettings tls() const;
};

struct DestinationConfig {
  std::vector<DestinationUrl> ship_to;
  Micros ship_interval = kMinute;
  std::vector<DestinationUrl> forward_to;
};

// With its options. The value of one whose name suggests a secret is left out.
std::string describe(const DestinationUrl& destination);

// To tell whether any setting differs, secrets included.
bool operator==(const DestinationConfig& one, const DestinationConfig& other);

std::span<const Setting> destination_settings();

}  // namespace ratchetlog
