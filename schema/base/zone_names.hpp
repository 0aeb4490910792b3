// The abbreviations of time zones that have one meaning.
#pragma once

#include <optional>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// How far ahead of UTC the zone is, by its name in capitals. Rare ones are more easily some other word.
std::optional<Micros> offset_of_common_zone(std::string_view name);
std::optional<Micros> offset_of_rare_zone(std::string_view name);

}  // namespace ratchetlog
