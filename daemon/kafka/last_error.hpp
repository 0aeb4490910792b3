#pragma once

#include "daemon/subsystem/subsystem.hpp"
#include "schema/base/calendar.hpp"

namespace ratchetlog::kafka {

// The last thing that went wrong, for `status`. An outage repeats itself, so few of its errors are sealed.
class LastError {
 public:
  // `part` is "input" or "output".
  LastError(const SubsystemContext& context, std::string part) : context_(context), part_(std::move(part)) {}

  void note(std::string text) {
    text_ = std::move(text);
    time_ = context_.host.wall();
    if (context_.host.since_boot() < quiet_until_) return;
    quiet_until_ = context_.host.since_boot() + 10 * kMinute;
    context_.batcher.report("kafka-error", fmt::format("Kafka {}: {}", part_, text_));
  }

  void describe(std::vector<StatusField>& fields) const {
    StatusField error{fmt::format("kafka_{}_error", part_), "Kafka error"};
    StatusField time{error.name + "_at"};
    if (!text_.empty()) {
      error.value = text_;
      error.text = fmt::format("{}, last at {}: {}", part_, format_for_people(time_), text_);
      time.value = StatusField::Instant{time_};
    }
    fields.push_back(std::move(error));
    fields.push_back(std::move(time));
  }

 private:
  const SubsystemContext& context_;
  std::string part_;
  std::string text_;
  Micros time_ = 0;
  Micros quiet_until_ = 0;
};

}  // namespace ratchetlog::kafka
