// Where the daemon listens, whom it lets in, and the limits that hold for all senders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/config/protocols.hpp"
#include "daemon/net/tls/settings.hpp"
#include "schema/base/micros.hpp"
#include "schema/base/network.hpp"
#include "schema/filter/pattern.hpp"

namespace ratchetlog {

struct ListenerConfig {
  Protocol protocol = Protocol::kUdp;
  std::string host;  // An address without brackets, a name, or "*" for every address.
  std::uint16_t port = 0;
  std::filesystem::path path;  // A Unix socket, a pattern of files, or a journal folder if not the system's.

  std::vector<Network> allow;    // Empty lets everyone in.
  std::string zone;              // Of times that name none; empty for this host's.
  std::vector<Network> proxies;  // Those that send a PROXY header.
  TlsServerSettings tls;
  std::filesystem::path tokens;
  std::size_t max_body = 16 << 20;  // Of an HTTP request, both as sent and unpacked.
  std::size_t receive_buffer = 8 << 20;
  unsigned mode = 0666;
  bool start_now = false;  // When it is first opened, pass over what the journal or the files hold already.
  std::string multiline;   // The pattern of a line that starts an entry; empty if every line does.
  std::filesystem::path log_folder;

  SocketKind socket() const { return traits_of(protocol).socket; }
  bool uses_tls() const { return traits_of(protocol).uses_tls; }
  bool uses_relp() const { return protocol == Protocol::kRelp || protocol == Protocol::kRelpTls; }
  bool uses_http() const { return protocol == Protocol::kHttp || protocol == Protocol::kHttps; }
  bool uses_path() const { return socket() == SocketKind::kUnix || socket() == SocketKind::kNone; }
  bool is_stream() const { return socket() == SocketKind::kTcp; }

  // Without the options.
  std::string url() const;
};

struct MaskConfig {
  std::vector<std::pair<std::string, Pattern>> patterns;  // With their text.
  bool cards = false;

  bool is_set() const { return cards || !patterns.empty(); }
};

struct InputConfig {
  std::vector<ListenerConfig> listeners;
  std::size_t max_message = 64 << 10;  // At most Record::kMaxRaw.
  std::size_t max_connections = 8192;
  std::size_t max_connections_per_host = 6144;
  std::size_t max_buffered = 64 << 20;  // Unfinished messages, handshakes and replies, of all connections.
  Micros handshake_timeout = 10 * kSecond;
  std::optional<Micros> idle_timeout;
  MaskConfig mask;
};

}  // namespace ratchetlog
