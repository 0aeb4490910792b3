// A record counts as refused for good only if the receiver takes the notice in its place. One that refuses
// that too is at fault itself, and nothing is passed over.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/output/forward/send/outbox.hpp"

namespace ratchetlog::forward {

class Refusals {
 public:
  Refusals(std::unique_ptr<EventFormat> format, std::atomic<std::int64_t>& count)
      : format_(std::move(format)), count_(count) {}

  // `status` must not hold the receiver's own words, which may quote the record.
  std::string notice_for(std::int64_t seq, std::string_view status);

  // The receiver has taken the notice. Counts and reports that, and confirms the record.
  void pass_over(std::int64_t seq, std::string_view answer, Outbox& outbox);

  // The receiver has refused records without saying which.
  void count_unnamed(std::int64_t records) { count_ += records; }

 private:
  const std::unique_ptr<EventFormat> format_;
  std::atomic<std::int64_t>& count_;
};

}  // namespace ratchetlog::forward
