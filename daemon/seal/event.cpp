#include "daemon/seal/event.hpp"

#include <fmt/core.h>

#include "schema/base/calendar.hpp"

namespace ratchetlog {

Event Event::dropped(std::uint64_t messages, std::string_view cause) {
  return {"dropped", fmt::format("dropped {} messages: {}", messages, cause), Level::kWarning, messages};
}

Record Event::to_record(Micros time, Arena& arena) const {
  constexpr int kSyslogFacility = 5;
  constexpr std::size_t kLongestText = 64 * 1024;
  const auto priority = static_cast<std::uint8_t>(8 * kSyslogFacility + static_cast<int>(level));

  std::string raw = fmt::format("<{}>1 {} - ", priority, format_instant(time));
  const auto append = [&](std::string_view field, std::string_view separator) {
    const Slice slice{static_cast<std::uint32_t>(raw.size()), static_cast<std::uint32_t>(field.size())};
    raw.append(field).append(separator);
    return slice;
  };
  Record record{.received_at = time, .transport = Transport::kSelf, .priority = priority, .event_time = time};
  record.app = append("ratchetlogd", " - ");
  record.msgid = append(kind, " - ");
  record.message = append(std::string_view(text).substr(0, kLongestText), "");
  record.raw = raw;
  return arena.keep(record);
}

}  // namespace ratchetlog
