// One conversation with a mirror. It opens with a hello, which tells the host where to carry on. Then one
// shipment is under way at a time, while the next is gathered. An idle host sends an empty one every few
// seconds, so that it notices a mirror which has gone back.
#pragma once

#include "daemon/net/background_call.hpp"
#include "daemon/output/mirror/credential.hpp"
#include "daemon/output/mirror/mirror_client.hpp"
#include "schema/base/clock.hpp"
#include "schema/wire/parcel_reader.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog::output {

class MirrorSession final : public Session {
 public:
  // `client` and `credential` outlive it.
  MirrorSession(MirrorClient& client, ShipCredential& credential, FollowedStore store, const Wakeup& wakeup)
      : client_(client), credential_(credential), store_(std::move(store)), call_(wakeup) {}

  bool has_room() const override;
  void send(const wire::Parcel& parcel) override;
  void amend(const Amendment& amendment) override;
  std::optional<std::string> poll() override;
  std::size_t confirmed() const override { return confirmed_; }
  std::optional<std::int64_t> take_start() override { return std::exchange(start_, std::nullopt); }
  std::optional<Micros> poll_within() const override;

 private:
  // How far the session had got when a shipment left.
  struct Handed {
    std::size_t parcels = 0;
    std::int64_t end = 0;  // One more than the last seal's number.
  };

  wire::ParcelReader& reader();
  void gather(Buffer message);
  void post(std::string_view path, Buffer body);
  void post_shipment();
  void take_greeting(const wire::Position& position);
  void take_receipt(const wire::Position& position);
  bool can_fill(RowSpan hole);

  MirrorClient& client_;
  ShipCredential& credential_;
  const FollowedStore store_;
  std::optional<wire::ParcelReader> reader_;
  Clock clock_;

  std::optional<wire::Position> greeting_;  // The answer to the hello.
  std::optional<std::int64_t> start_;
  std::optional<RowSpan> held_after_hole_;  // Seals that need not be sent while a hole is filled.
  std::size_t room_ = 0;
  std::vector<Buffer> gathered_;
  std::size_t gathered_bytes_ = 0;
  Handed handed_;
  Handed under_way_;
  std::size_t confirmed_ = 0;
  Micros ask_at_ = 0;
  BackgroundCall<std::string> call_;
};

}  // namespace ratchetlog::output
