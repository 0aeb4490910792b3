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

namespace ratchetlog {

struct ListenerConfig {
  Protocol protocol = Protocol::kUdp;
  std::string host;  // An address without brackets, a name, or "*" for every address.
  std::uint16_t port = 0;
  std::filesystem::path path;  // A Unix socket, or a journal folder; empty for the system's journal.

  std::vector<Network> allow;  // Empty lets everyone in.
  std::string zone;            // Of times that name none; empty for this host's.
  TlsServerSettings tls;
  std::size_t receive_buffer = 8 << 20;
  unsigned mode = 0666;
  bool start_now = false;  // Begin with the journal's newest entry when it is first opened.

  SocketKind socket() const { return traits_of(protocol).socket; }
  bool uses_tls() const { return traits_of(protocol).uses_tls; }
  bool uses_relp() const { return protocol == Protocol::kRelp || protocol == Protocol::kRelpTls; }
  bool uses_path() const { return socket() == SocketKind::kUnix || socket() == SocketKind::kNone; }
  bool is_stream() const { return socket() == SocketKind::kTcp; }

  // Without the options.
  std::string url() const;
};

struct InputConfig {
  std::vector<ListenerConfig> listeners;
  std::size_t max_message = 64 << 10;  // At most Record::kMaxRaw.
  std::size_t max_connections = 8192;
  std::size_t max_connections_per_host = 6144;
  std::size_t max_buffered = 64 << 20;  // Unfinished messages, handshakes and replies, of all connections.
  Micros handshake_timeout = 10 * kSecond;
  std::optional<Micros> idle_timeout;
};

}  // namespace ratchetlog
