// Sends one log's parcels to a topic, in order. After a failure it is spent: start a new one from the first
// parcel that was not confirmed.
#pragma once

#include <deque>

#include "daemon/kafka/client.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::kafka {

// A place in a log. No two seals have the same `tail`, so it tells whether the store still has that history.
struct Shipped {
  std::int64_t next = 0;  // All seals before this one have been.
  Digest tail{};          // Of seal next - 1.

  bool operator==(const Shipped&) const = default;
};

class MessageTooLarge : public Error {
 public:
  using Error::Error;
};

class Producer {
 public:
  // `bell` rings when there is something for poll(). All calls throw Error.
  Producer(const ClientSettings& settings, std::string topic, std::size_t max_message, const Wakeup& bell);

  bool has_room() const;
  void send(const Parcel& parcel);

  // Counts a seal as done that cannot be sent.
  void pass_over(const Seal& seal) { in_flight_.push_back({{seal.number + 1, seal.tail}}); }

  // Moves `shipped` over what the broker has confirmed. Returns the last complaint, if any.
  std::optional<std::string> poll(Shipped& shipped);

 private:
  struct InFlight {
    Shipped after;
    std::size_t unconfirmed = 0;
    std::size_t bytes = 0;
  };

  void confirm(const Client::Event& event, Shipped& shipped);
  void advance(Shipped& shipped);

  std::string topic_;
  std::size_t max_message_;
  std::deque<InFlight> in_flight_;  // The library holds pointers to these.
  std::size_t bytes_in_flight_ = 0;
  Client client_;
};

}  // namespace ratchetlog::kafka
