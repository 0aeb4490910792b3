// One attempt to forward. It turns each parcel's records into events, which the sender delivers on a thread
// of its own, so that reading the store and waiting for the receiver overlap.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <variant>

#include "daemon/net/background_call.hpp"
#include "daemon/output/follow/destination.hpp"
#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/output/forward/send/sender.hpp"

namespace ratchetlog::forward {

// What one attempt leaves for the next.
struct Resumption {
  // The cursor counts whole seals. Without this, a receiver that takes less than a seal between its failures
  // would get the same events for ever.
  struct PartOfSeal {
    std::int64_t seal;
    std::int64_t confirmed_before;
  };

  std::optional<PartOfSeal> part;
  std::optional<std::int64_t> seal_to_resend;
};

class ForwardingSession final : public output::Session {
 public:
  // All the arguments must outlive it.
  ForwardingSession(const Filter& filter, EventFormat& format, Sender& sender, Resumption& resumption,
                    const Wakeup& wakeup);
  ~ForwardingSession() override { outbox_.cancel(); }

  bool has_room() const override { return !resumption_.seal_to_resend && outbox_.has_room(); }
  void send(const wire::Parcel& parcel) override;
  void pass_over(output::Gap gap) override;
  std::optional<std::string> poll() override;
  std::size_t confirmed() const override { return confirmed_; }
  std::optional<std::int64_t> take_start() override;
  void hurry() override { outbox_.finish(); }

 private:
  // A parcel is confirmed once all events before this number are.
  struct Waiting {
    std::int64_t seal;
    std::int64_t end_seq;
    std::size_t parcels;  // It and those before it.
  };

  void add_gap_notice(std::int64_t last_seq);
  void add_redaction_notice(const Redaction& order);
  void end_event(std::int64_t seq);
  void push_batch();

  const Filter& filter_;
  EventFormat& format_;
  Sender& sender_;
  Resumption& resumption_;

  bool has_pruned_gap_ = false;
  bool has_damaged_gap_ = false;
  EventBatch batch_;
  std::int64_t end_seq_ = 0;  // After the last event.
  std::size_t parcels_ = 0;
  std::deque<Waiting> waiting_;
  std::size_t confirmed_ = 0;

  Outbox outbox_;
  BackgroundCall<std::monostate> sending_;
};

}  // namespace ratchetlog::forward
