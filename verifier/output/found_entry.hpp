// An entry as a search hands it out.
#pragma once

#include <functional>
#include <string_view>

#include "verifier/rules/report.hpp"

namespace ratchetlog {

enum class TimeKind { kReceived, kEvent };

// A record whose sender gave no time goes by its receipt, so that no window of time can miss it.
inline Micros time_of(const Record& record, TimeKind kind) {
  return kind == TimeKind::kEvent ? record.event_time.value_or(record.received_at) : record.received_at;
}

struct FoundEntry : Entry {
  std::string_view log;     // Its name, which no other log of the search has. Not safe to print.
  std::size_t log_index{};  // Its place among those logs.
  bool is_context = false;  // It is there only because it lies near a match.
};

using FoundSink = std::function<void(const FoundEntry&)>;

}  // namespace ratchetlog
