// What passes over a saots:// connection: a request (see libsign), then a reply, and so on in turn.
#pragma once

#include <string>

#include "schema/log/device/device.hpp"

namespace ratchetlog {

inline constexpr std::uint16_t kSaotsPort = 5515;

// On the wire; never renumbered.
enum class ReplyStatus : std::uint8_t {
  kReceipt,
  kNoReceipt,  // It was stored, but has been pruned or redacted since.
  kBusy,
  kMalformed,
  kUnknown,
  kForged,
  kStale,
  kFuture,
  kConflict,
  kRevoked,
};

// Only the receipt is signed, so anyone on the path can make up the rest.
struct DeviceReply {
  static constexpr std::size_t kHeaderSize = 8 + 1 + 8 + sizeof(Digest) + 4;
  static constexpr std::size_t kMaxReceiptSize = 32 << 20;

  ReplyStatus status = ReplyStatus::kMalformed;
  std::uint64_t expected = 0;  // The counter that the server wants next.
  Digest request{};            // The digest of what it answers.
  std::string receipt;

  std::string encode() const;

  // The size of the reply that starts with these kHeaderSize bytes or more; nothing if none does.
  static std::optional<std::size_t> announced_size(Bytes start);
  static std::optional<DeviceReply> decode(Bytes bytes);
};

// Cuts a stream into requests. It holds at most one, and only as much as has come.
class RequestFramer {
 public:
  // Takes bytes from the front of `input`, up to the end of a request, which lasts until the next call.
  std::optional<DeviceRequest> take(std::string_view& input);

  // Frees the request that take() gave.
  void release();

  // Whether the stream has held something else. Nothing more is taken then.
  bool broken() const { return broken_; }
  std::size_t buffered() const { return buffer_.size(); }

 private:
  std::string buffer_;
  bool is_whole_ = false;
  bool broken_ = false;
};

}  // namespace ratchetlog
