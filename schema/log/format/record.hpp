// One entry of a log: the bytes received, how they came, and what the parser read in them.
// Every member goes into the leaf hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// Stored in logs; never renumbered. kSelf marks the daemon's own events, and no input may use it.
enum class Transport : std::uint8_t {
  kUdp,
  kTcp,
  kTls,
  kRelp,
  kUnix,
  kJournal,
  kFile,
  kKafka,
  kSaots,
  kSelf
};

std::string_view name_of(Transport transport);

// A stretch of a record's raw bytes. Fields point into the message, so they cannot contradict it.
struct Slice {
  std::uint32_t start = 0;
  std::uint32_t length = 0;

  bool empty() const { return length == 0; }
  bool operator==(const Slice&) const = default;
};

// A view: whoever hands a Record over keeps its three strings alive for the call.
struct Record {
  static constexpr std::size_t kMaxRaw = 1 << 20;
  static constexpr std::size_t kMaxPeer = 1024;
  static constexpr std::size_t kMaxStructuredData = 2 * kMaxRaw;
  static constexpr std::uint32_t kMaxName = 255;

  Micros received_at = 0;
  Transport transport = Transport::kUdp;
  std::string_view peer;          // Address, credentials, certificate or file name; empty if there is none.
  std::string_view raw;           // Exactly as received, without framing.
  std::uint64_t full_length = 0;  // The true length if `raw` was cut short, otherwise 0.

  std::optional<std::uint8_t> priority;  // 8 * facility + severity, at most 191.
  std::optional<Micros> event_time;
  Slice host;  // These four hold at most kMaxName bytes, and are {0, 0} when absent.
  Slice app;
  Slice procid;
  Slice msgid;
  Slice message;
  std::string_view sd;  // Structured data as a JSON object in valid UTF-8; empty if there is none.

  std::string_view text(Slice slice) const { return raw.substr(slice.start, slice.length); }

  // Whether the limits above hold, and every slice lies inside `raw`.
  [[nodiscard]] bool well_formed() const;
};

inline bool Record::well_formed() const {
  const auto inside = [&](Slice slice) { return std::size_t{slice.start} + slice.length <= raw.size(); };
  const auto is_name = [&](Slice slice) {
    return slice.empty() ? slice.start == 0 : slice.length <= kMaxName && inside(slice);
  };
  const bool length_fits =
      full_length > raw.size() && full_length <= std::numeric_limits<std::int64_t>::max();
  return transport <= Transport::kSelf && raw.size() <= kMaxRaw && peer.size() <= kMaxPeer &&
         sd.size() <= kMaxStructuredData && (full_length == 0 || length_fits) &&
         priority.value_or(0) <= 191 && is_name(host) && is_name(app) && is_name(procid) && is_name(msgid) &&
         inside(message);
}

}  // namespace ratchetlog
