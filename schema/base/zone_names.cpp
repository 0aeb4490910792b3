#include "schema/base/zone_names.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace ratchetlog {
namespace {

struct ZoneAbbreviation {
  std::string_view name;
  int minutes_east;
};

constexpr auto kCommonZones = std::to_array<ZoneAbbreviation>({
    {"WET", 0},    {"CET", 60},   {"CEST", 120}, {"EET", 120},   {"EEST", 180},  {"SAST", 120},
    {"MSK", 180},  {"SGT", 480},  {"HKT", 480},  {"AWST", 480},  {"JST", 540},   {"KST", 540},
    {"ACST", 570}, {"ACDT", 630}, {"AEST", 600}, {"AEDT", 660},  {"NZST", 720},  {"NZDT", 780},
    {"BRT", -180}, {"EST", -300}, {"EDT", -240}, {"CDT", -300},  {"MST", -420},  {"MDT", -360},
    {"PST", -480}, {"PDT", -420}, {"HST", -600}, {"AKST", -540}, {"AKDT", -480},
});

constexpr auto kRareZones = std::to_array<ZoneAbbreviation>({
    {"MEZ", 60},   {"MESZ", 120},  {"MEST", 120},  {"WAT", 60},   {"IDT", 180},  {"TRT", 180}, {"MSD", 240},
    {"IRST", 210}, {"NPT", 345},   {"WIB", 420},   {"WITA", 480}, {"MYT", 480},  {"PHT", 480}, {"NDT", -150},
    {"NST", -210}, {"BRST", -120}, {"CLST", -180}, {"UYT", -180}, {"HDT", -540},
});

std::optional<Micros> offset_among(std::span<const ZoneAbbreviation> zones, std::string_view name) {
  const auto found = std::ranges::find(zones, name, &ZoneAbbreviation::name);
  return found == zones.end() ? std::nullopt : std::optional(found->minutes_east * kMinute);
}

}  // namespace

std::optional<Micros> offset_of_common_zone(std::string_view name) {
  return offset_among(kCommonZones, name);
}
std::optional<Micros> offset_of_rare_zone(std::string_view name) { return offset_among(kRareZones, name); }

}  // namespace ratchetlog
