// The daemon's own events that a reader of the log acts on.
#pragma once

#include "schema/log/format/record.hpp"

namespace ratchetlog {

inline constexpr std::string_view kClockSteppedEvent = "clock-stepped";
inline constexpr std::string_view kImportStartedEvent = "import-started";
inline constexpr std::string_view kImportedEvent = "imported";
inline constexpr std::string_view kPrunedEvent = "pruned";
inline constexpr std::string_view kRedactedEvent = "redacted";

// Empty for a message, whatever its sender called it.
inline std::string_view event_kind_of(const Record& record) {
  return record.transport == Transport::kSelf ? record.text(record.msgid) : std::string_view();
}

}  // namespace ratchetlog
