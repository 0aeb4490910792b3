// Every kind of listener. To add one, write its open_* function in a folder of daemon/input, and add a line
// here. Its URLs, its socket (also from systemd), its options and reloads then work as they do for the
// others.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "schema/log/device/wire.hpp"
#include "schema/log/format/record.hpp"

// clang-format off
//  Protocol  URL scheme  socket  usual port  TLS    Transport  what opens it
#define RATCHETLOG_PROTOCOLS(X) \
  X(kUdp,     "udp",      kUdp,   514,        false, kUdp,      open_datagram_listener) \
  X(kTcp,     "tcp",      kTcp,   514,        false, kTcp,      open_stream_listener) \
  X(kTls,     "tls",      kTcp,   6514,       true,  kTls,      open_stream_listener) \
  X(kRelp,    "relp",     kTcp,   2514,       false, kRelp,     open_stream_listener) \
  X(kRelpTls, "relp+tls", kTcp,   2514,       true,  kRelp,     open_stream_listener) \
  X(kHttp,    "http",     kTcp,   4318,       false, kTcp,      open_stream_listener) \
  X(kHttps,   "https",    kTcp,   4318,       true,  kTls,      open_stream_listener) \
  X(kSaots,   "saots",    kTcp,   kSaotsPort, false, kSaots,    open_stream_listener) \
  X(kUnix,    "unix",     kUnix,  0,          false, kUnix,     open_datagram_listener) \
  X(kJournal, "journal",  kNone,  0,          false, kJournal,  open_journal_listener) \
  X(kFile,    "file",     kNone,  0,          false, kFile,     open_file_listener)
// clang-format on

namespace ratchetlog {

#define RATCHETLOG_ENUMERATOR(protocol, ...) protocol,
enum class Protocol { RATCHETLOG_PROTOCOLS(RATCHETLOG_ENUMERATOR) };
#undef RATCHETLOG_ENUMERATOR

// What is bound for a listener before it is opened. With kUnix and kNone, its URL has a path instead of a
// port.
enum class SocketKind { kUdp, kTcp, kUnix, kNone };

struct ProtocolTraits {
  Protocol protocol;
  const char* scheme;
  SocketKind socket;
  std::uint16_t usual_port;
  bool uses_tls;
  Transport transport;  // What its records say of how they came.
};

#define RATCHETLOG_TRAITS(protocol, scheme, socket, port, tls, transport, open) \
  ProtocolTraits{Protocol::protocol, scheme, SocketKind::socket, port, tls, Transport::transport},
inline constexpr std::array kProtocols{RATCHETLOG_PROTOCOLS(RATCHETLOG_TRAITS)};
#undef RATCHETLOG_TRAITS

inline const ProtocolTraits& traits_of(Protocol protocol) {
  return kProtocols.at(static_cast<std::size_t>(protocol));
}

// The scheme of its URLs.
inline std::string_view name_of(Protocol protocol) { return traits_of(protocol).scheme; }

}  // namespace ratchetlog
