#include "daemon/parse/time_zone.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "daemon/parse/scanner.hpp"
#include "daemon/parse/zone_suffix.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// cctz would also open any path that it is given.
bool is_zone_database_name(std::string_view name) {
  return !name.empty() && Scanner::is_upper(name.front()) && std::ranges::all_of(name, [](char c) {
    return Scanner::is_letter(c) || Scanner::is_digit(c) || c == '/' || c == '_' || c == '-' || c == '+';
  });
}

cctz::seconds whole_seconds(Micros micros) {
  return std::chrono::floor<cctz::seconds>(std::chrono::microseconds(micros));
}

}  // namespace

struct TimeZone::Rules {
  cctz::time_zone zone;
};

TimeZone::TimeZone(const Rules& rules) : rules_(std::make_shared<const Rules>(rules)) {}

TimeZone TimeZone::local() { return TimeZone({cctz::local_time_zone()}); }

TimeZone TimeZone::named(std::string_view name) {
  if (name == "local") return local();
  if (name == "UTC" || name == "utc" || name == "Z") return TimeZone({cctz::utc_time_zone()});

  Scanner text(name);
  if (const auto offset = take_utc_offset(text); offset && text.at_end()) {
    return TimeZone({cctz::fixed_time_zone(whole_seconds(*offset))});
  }
  cctz::time_zone zone;
  if (is_zone_database_name(name) && cctz::load_time_zone(std::string(name), &zone)) return TimeZone({zone});
  throw Error("unknown time zone \"{}\": give UTC, local, an offset like +02:00 or a name like Europe/Berlin",
              name);
}

std::optional<TimeZone> TimeZone::in_database(std::string_view name) {
  if (!is_zone_database_name(name) || name.find("//") != std::string_view::npos) return std::nullopt;
  // cctz remembers for ever each name that it is asked for, so it is asked only for those that exist.
  const char* folder = std::getenv("TZDIR");
  const std::filesystem::path database = folder != nullptr ? folder : "/usr/share/zoneinfo";
  std::error_code ignored;
  cctz::time_zone zone;
  if (!std::filesystem::is_regular_file(database / name, ignored) ||
      !cctz::load_time_zone(std::string(name), &zone)) {
    return std::nullopt;
  }
  return TimeZone({zone});
}

TimeZone::Offsets TimeZone::offsets_at(Micros wall) const {
  const cctz::seconds shown = whole_seconds(wall);
  const auto found = rules_->zone.lookup(cctz::civil_second() + shown.count());
  const auto offset_of = [&](auto instant) { return (shown - instant.time_since_epoch()).count() * kSecond; };
  const bool repeated = found.kind == cctz::time_zone::civil_lookup::REPEATED;
  return {.first = offset_of(found.pre), .second = offset_of(repeated ? found.post : found.pre)};
}

std::string_view TimeZone::abbreviation_at(Micros instant) const {
  return rules_->zone.lookup(cctz::time_point<cctz::seconds>(whole_seconds(instant))).abbr;
}

}  // namespace ratchetlog
