// What the daemon has to say about itself. Events are sealed like messages, under the transport `self`.
#pragma once

#include <string>

#include "schema/log/format/arena.hpp"

namespace ratchetlog {

struct Event {
  enum class Level { kWarning = 4, kInfo = 6 };  // Syslog's severities.

  std::string kind;  // The record's msgid, such as "started".
  std::string text;
  Level level = Level::kInfo;
  std::uint64_t lost_messages = 0;

  static Event dropped(std::uint64_t messages, std::string_view cause);
  static Event warning(std::string kind, std::string text) {
    return {std::move(kind), std::move(text), Level::kWarning};
  }

  // As an RFC 5424 message, whose bytes the arena keeps.
  Record to_record(Micros time, Arena& arena) const;
};

}  // namespace ratchetlog
