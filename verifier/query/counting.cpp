#include "verifier/query/counting.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "schema/filter/fields.hpp"

namespace ratchetlog {

Micros start_of_bucket(Micros instant, Micros length) {
  // Far beyond the years that can be printed, and near enough that nothing below overflows.
  constexpr Micros kFarthest = Micros{1} << 61;
  const Micros bounded = std::clamp(instant, -kFarthest, kFarthest);
  const Micros origin = length % (7 * kDay) == 0 ? 4 * kDay : 0;
  const Micros into = (bounded - origin) % length;
  return bounded - (into < 0 ? into + length : into);
}

std::optional<Micros> parse_bucket_length(std::string_view text) {
  constexpr std::array<std::string_view, 5> kUnits{"second", "minute", "hour", "day", "week"};
  const auto length =
      parse_duration(std::ranges::count(kUnits, text) > 0 ? "1" + std::string(text) : std::string(text));
  return length > 0 ? length : std::nullopt;
}

CountKey CountKey::parse(const std::string& text, const Selection& selection) {
  constexpr std::array<std::string_view, 13> kMemberNames{
      "host",   "app",   "sender",  "peer",  "transport", "facility", "severity",
      "procid", "msgid", "message", "trust", "period",    "log"};
  constexpr std::string_view kFieldPrefix = "field:";
  CountKey key{.name = text.starts_with(kFieldPrefix) ? text.substr(kFieldPrefix.size()) : text,
               .time = selection.time};
  if (key.name.empty()) throw Error("--count-by: give a name, such as host, app, hour or a field's");
  if (key.name != text) return key;

  if (const auto& source = selection.filter.pattern) {
    key.pattern = Pattern(
        *source, selection.filter.case_sensitive ? Pattern::Case::kSensitive : Pattern::smart_case(*source));
    key.group = key.pattern->group_named(text).value_or(0);
  }
  if (key.group != 0) {
    key.kind = Kind::kGroup;
  } else if (const auto* member = std::ranges::find(kMemberNames, text); member != kMemberNames.end()) {
    key.kind = static_cast<Kind>(member - kMemberNames.begin());
  } else if (const auto length = parse_bucket_length(text)) {
    key.kind = Kind::kTime;
    key.bucket = *length;
  }
  return key;
}

std::string CountKey::value_of(const FoundEntry& entry) const {
  const Record& record = entry.record;
  const auto text = [&](Slice slice) { return std::string(record.text(slice)); };
  switch (kind) {
    case Kind::kHost: return text(record.host);
    case Kind::kApp: return text(record.app);
    case Kind::kSender: return std::string(sender_of(record));
    case Kind::kPeer:
      return std::string(peer_address_of(record).empty() ? record.peer : peer_address_of(record));
    case Kind::kTransport: return std::string(entry.redacted == nullptr ? name_of(record.transport) : "");
    case Kind::kFacility: return record.priority ? std::to_string(*record.priority / 8) : "";
    case Kind::kSeverity: return record.priority ? std::to_string(*record.priority % 8) : "";
    case Kind::kProcid: return text(record.procid);
    case Kind::kMsgid: return text(record.msgid);
    case Kind::kMessage: return text(record.message);
    case Kind::kTrust: return std::string(name_of(entry.trust));
    case Kind::kPeriod: return entry.period ? std::to_string(*entry.period) : "";
    case Kind::kLog: return std::string(entry.log);
    case Kind::kTime:
      return entry.redacted == nullptr ? format_instant(start_of_bucket(time_of(record, time), bucket)) : "";
    case Kind::kGroup: {
      std::string value;
      pattern->for_each_match(record.text(record.message), [&](Pattern::Groups groups) {
        value = groups[group].value_or("");
        return false;
      });
      return value;
    }
    case Kind::kField: break;
  }
  return field_value(record, name).value_or("");
}

void EntryCounter::add(const FoundEntry& entry) {
  joined_.clear();
  for (const CountKey& key : keys_) {
    const std::string value = key.value_of(entry);
    const auto size = static_cast<std::uint32_t>(value.size());
    joined_.append(reinterpret_cast<const char*>(&size), sizeof size).append(value);
  }
  ++counts_[joined_];
}

void EntryCounter::add_to(Counts& counts) const {
  for (const auto& [joined, count] : counts_) {
    std::vector<std::string> values;
    for (std::size_t place = 0; place < joined.size();) {
      std::uint32_t size = 0;
      std::memcpy(&size, joined.data() + place, sizeof size);
      values.push_back(joined.substr(place + sizeof size, size));
      place += sizeof size + size;
    }
    counts[std::move(values)] += count;
  }
}

}  // namespace ratchetlog
