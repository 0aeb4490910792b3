// Sends one log's parcels to a Kafka topic, in order. A parcel counts as confirmed once the broker has
// acknowledged all of its pieces, and all before them.
#pragma once

#include <deque>

#include "daemon/kafka/client.hpp"
#include "daemon/output/follow/destination.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::kafka {

class MessageTooLarge : public Error {
 public:
  using Error::Error;
};

class Producer final : public output::Session {
 public:
  // `wakeup` is notified when there is something for poll(). All calls throw Error.
  Producer(const ClientSettings& settings, std::string topic, std::size_t max_message, const Wakeup& wakeup);

  bool has_room() const override;
  void send(const wire::Parcel& parcel) override;
  std::optional<std::string> poll() override;
  std::size_t confirmed() const override { return confirmed_; }

 private:
  struct InFlight {
    std::size_t unconfirmed = 0;
    std::size_t bytes = 0;
  };

  void confirm(const Client::Event& event);
  void advance();

  std::string topic_;
  std::size_t max_message_;
  std::deque<InFlight> in_flight_;  // The library holds pointers to these.
  std::size_t bytes_in_flight_ = 0;
  std::size_t confirmed_ = 0;
  Client client_;
};

}  // namespace ratchetlog::kafka
