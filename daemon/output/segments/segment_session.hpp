// Decides when a segment is due, and has it shipped on a thread of its own. Of a parcel it keeps only the
// number: the segment is made from the store, and so has the attestations and redactions that came meanwhile.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "daemon/output/follow/destination.hpp"
#include "daemon/output/segments/segment_shipper.hpp"

namespace ratchetlog::output {

class SegmentSession final : public Session {
 public:
  // `shipper` and `wakeup` must outlive it.
  SegmentSession(SegmentShipper& shipper, Micros interval, const Wakeup& wakeup);
  ~SegmentSession() override;

  bool has_room() const override;
  void send(const wire::Parcel& parcel) override;
  void amend(const Amendment& amendment) override;
  void hurry() override;
  std::optional<std::string> poll() override;
  std::size_t confirmed() const override;

 private:
  using Time = std::chrono::steady_clock::time_point;

  struct Waiting {
    std::int64_t seal;
    std::size_t bytes;
    bool is_attested = false;  // An amendment that has attestations.
  };

  void add_waiting(Waiting waiting, Micros wait);
  void run();
  std::optional<SegmentShipper::Round> wait_until_due();
  void take_off_before(std::int64_t seal, bool is_shipped);

  SegmentShipper& shipper_;
  const Micros interval_;
  const Wakeup& wakeup_;
  std::atomic<bool> cancelled_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<RowSpan> unshipped_;  // None before the first parcel, and empty when all have gone.
  std::deque<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t in_round_ = 0;    // So many at the front are being shipped.
  std::optional<Time> due_at_;  // Of the parcels that no round has taken yet.
  bool is_hurried_ = false;
  std::size_t taken_off_ = 0;
  std::size_t confirmed_ = 0;
  std::optional<std::string> problem_;
  std::exception_ptr failure_;

  std::thread thread_;
};

}  // namespace ratchetlog::output
