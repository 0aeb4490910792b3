#include "schema/log/format/record.hpp"

#include <array>
#include <limits>

namespace ratchetlog {

std::string_view name_of(Transport transport) {
  static constexpr std::array<std::string_view, 10> kNames{"udp",     "tcp",  "tls",   "relp",  "unix",
                                                           "journal", "file", "kafka", "saots", "self"};
  return kNames.at(static_cast<std::size_t>(transport));
}

bool Record::well_formed() const {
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
