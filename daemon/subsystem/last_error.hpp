// The last error of an input or a destination, for `status`. An outage repeats its errors, so at most one in
// ten minutes is also sealed as an event.
#pragma once

#include "daemon/subsystem/subsystem.hpp"
#include "schema/base/calendar.hpp"

namespace ratchetlog {

class LastError {
 public:
  struct Names {
    std::string key;        // Starts the names of its JSON fields, such as "kafka".
    std::string label;      // The same for people, such as "Kafka".
    std::string direction;  // "input" or "output".
    std::string event;      // The kind of its events, such as "kafka-error".
  };

  LastError(Names names, const Clock& clock, std::function<void(Event)> seal_event)
      : names_(std::move(names)), clock_(clock), seal_event_(std::move(seal_event)) {}

  void note(std::string text) {
    text_ = std::move(text);
    time_ = clock_.wall();
    if (clock_.since_boot() < quiet_until_) return;
    quiet_until_ = clock_.since_boot() + 10 * kMinute;
    seal_event_(
        Event::warning(names_.event, fmt::format("{} {}: {}", names_.label, names_.direction, text_)));
  }

  void describe(std::vector<StatusField>& fields) const {
    StatusField error{fmt::format("{}_{}_error", names_.key, names_.direction), names_.label + " error"};
    StatusField time{error.name + "_at"};
    if (!text_.empty()) {
      error.value = text_;
      error.text = fmt::format("{}, last at {}: {}", names_.direction, format_for_people(time_), text_);
      time.value = StatusField::Instant{time_};
    }
    fields.push_back(std::move(error));
    fields.push_back(std::move(time));
  }

 private:
  Names names_;
  const Clock& clock_;
  std::function<void(Event)> seal_event_;
  std::string text_;
  Micros time_ = 0;
  Micros quiet_until_ = 0;
};

}  // namespace ratchetlog
