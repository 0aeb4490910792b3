#include "schema/log/format/record.hpp"

#include <array>

namespace ratchetlog {

std::string_view name_of(Transport transport) {
  static constexpr std::array<std::string_view, 10> kNames{"udp",     "tcp",  "tls",   "relp",  "unix",
                                                           "journal", "file", "kafka", "saots", "self"};
  return kNames.at(static_cast<std::size_t>(transport));
}

}  // namespace ratchetlog
