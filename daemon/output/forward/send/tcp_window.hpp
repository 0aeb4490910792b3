// Decides when events that went over plain TCP or TLS count as delivered, as the receiver never says.
//
// An acknowledgement by TCP means only that the receiver's kernel has the bytes. So an event is confirmed
// some time after that, if the connection still stands. A program that dies with bytes unread resets the
// connection, and then events that were confirmed are in doubt too, as far back as its buffers may reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "schema/base/micros.hpp"

namespace ratchetlog::forward {

// Offsets count bytes from the start of one connection.
class TcpWindow {
 public:
  // So that a reset does not bring back days of a quiet log.
  static constexpr Micros kLongestDoubt = 5 * kMinute;
  // Bytes that wait this long for TCP's acknowledgement show that the receiver's buffers are full.
  static constexpr Micros kStall = kSecond;

  TcpWindow(Micros confirm_after, std::uint64_t resend) : confirm_after_(confirm_after), resend_(resend) {}

  // The events of `seal` that come before `end_seq` were written, and end at this offset.
  void add(std::int64_t seal, std::int64_t end_seq, std::uint64_t offset, Micros now);

  // The connection stands, and is acknowledged up to this offset. Gives the number before which all events
  // are confirmed, if that has moved.
  std::optional<std::int64_t> advance(std::uint64_t offset, Micros now);

  bool is_acknowledged() const { return acknowledged_ == writes_.size(); }
  bool is_confirmed() const { return confirmed_ == writes_.size(); }

  // After a reset: the first seal with confirmed events that are in doubt.
  std::optional<std::int64_t> first_doubted_seal(Micros now) const;

 private:
  struct Write {
    std::int64_t seal;
    std::int64_t end_seq;
    std::uint64_t offset;
    Micros time;  // When it was written, and later when it was acknowledged.
  };

  const Micros confirm_after_;
  const std::uint64_t resend_;
  std::deque<Write> writes_;
  std::size_t confirmed_ = 0;  // How many of them, from the first on.
  std::size_t acknowledged_ = 0;
};

}  // namespace ratchetlog::forward
