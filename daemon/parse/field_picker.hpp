// Picks the time, host, program and level from among named fields, by the names that loggers give them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/parse/header.hpp"

namespace ratchetlog {

class FieldPicker {
 public:
  // `parent` is the name of the object around the field, if there is one.
  void add(std::string_view parent, std::string_view name, std::string_view value);

  std::optional<Timestamp> time() const;

  // Fills in what the header lacks. The message stays whole, except that of an entry of the journal.
  void fill(Header& header) const;

  enum class Role : std::uint8_t {
    kTime,
    kUtcTime,  // In UTC, though it may not say so.
    kDate,
    kClock,
    kNanoseconds,
    kZone,
    kHost,
    kApp,
    kBunyanName,
    kProcid,
    kMsgid,
    kLevel,
    kSyslogSeverity,
    kFacility,
    kJournalMessage,
    kJournalTime,
    kPinoSign,  // A field that shows the levels to be 10 to 60.
    kGelfSign,  // A field that shows them to be syslog's.
    kCount,
  };

 private:
  struct Pick {
    std::string_view value;
    std::size_t rank = 0;  // Lower is better.
  };

  void add_time(Role role, std::size_t rank, std::string_view value);
  std::string_view value_of(Role role) const { return picks_[static_cast<std::size_t>(role)].value; }
  std::optional<std::uint8_t> priority() const;

  std::array<Pick, static_cast<std::size_t>(Role::kCount)> picks_;
  std::optional<Timestamp> time_;
  std::size_t time_rank_ = 0;
};

}  // namespace ratchetlog
