// What a host and a mirror say to each other over HTTP. docs/specification/shipping.md gives the bytes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog::wire {

inline constexpr std::string_view kHelloPath = "/v1/hello";
inline constexpr std::string_view kShipPath = "/v1/ship";
inline constexpr std::string_view kJoinPath = "/v1/join";

// Has the log's identity in hex. In lower case.
inline constexpr std::string_view kLogHeader = "ratchetlog-log";

// A host proves itself by a secret whose hash it has sealed in an event of this kind. So a mirror needs
// nothing but the log's public key to know the host.
inline constexpr std::string_view kCredentialEvent = "ship-credential";

// What that event's text ends in.
std::string credential_statement(const Digest& secret);

// Pieces and addenda, under a checksum.
struct Shipment {
  static constexpr std::size_t kMaxMessages = 4096;
  static constexpr std::size_t kMaxSize = 96 << 20;

  static Buffer encode(const std::vector<Buffer>& messages);

  // The messages point into `body`. Nothing if it is malformed or was changed on the way.
  static std::optional<std::vector<Bytes>> decode(Bytes body);
};

// Names one seal of one history: no two honest seals share a tail commitment.
struct SealMark {
  std::int64_t number = 0;
  Digest tail{};

  bool operator==(const SealMark&) const = default;
};

// A mirror's answer: where it has got to with the log.
struct Position {
  static constexpr std::size_t kMaxMarks = 1024;

  std::int64_t end = 0;         // One more than the highest seal that it has.
  std::optional<RowSpan> hole;  // The first seals that it lacks before that.
  std::uint32_t room = 0;       // The bytes that the next shipment should hold, unless one parcel is larger.
  std::vector<SealMark> marks;  // Some of the seals that it has. Only in answer to a hello.
  std::string problem;          // Why it has passed over part of a shipment, for people.

  bool operator==(const Position&) const = default;

  Buffer encode() const;
  static std::optional<Position> decode(Bytes body);
};

}  // namespace ratchetlog::wire
