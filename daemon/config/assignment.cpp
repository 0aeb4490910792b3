#include "daemon/config/assignment.hpp"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "schema/base/duration.hpp"

namespace ratchetlog {
namespace {

struct SizeUnit {
  const char* name;
  std::uint64_t bytes;
};

constexpr std::array<SizeUnit, 14> kSizeUnits{{
    {"TiB", 1ULL << 40},
    {"GiB", 1 << 30},
    {"MiB", 1 << 20},
    {"KiB", 1 << 10},
    {"TB", 1'000'000'000'000},
    {"GB", 1'000'000'000},
    {"MB", 1'000'000},
    {"kB", 1000},
    {"B", 1},
    {"T", 1ULL << 40},
    {"G", 1 << 30},
    {"M", 1 << 20},
    {"K", 1 << 10},
    {"", 1},
}};

std::optional<long double> parse_size(std::string_view text) {
  long double amount = 0;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), amount);
  if (error != std::errc() || end != digits.end()) return std::nullopt;

  std::string name(text.substr(digits.size()));
  name.erase(0, name.find_first_not_of(' '));
  for (const SizeUnit& unit : kSizeUnits) {
    if (strcasecmp(name.c_str(), unit.name) != 0) continue;
    // "65.536" is 65,536 in half the world, and no number of bytes in the other half.
    if (unit.bytes == 1 && digits.find('.') != std::string_view::npos) return std::nullopt;
    return amount * static_cast<long double>(unit.bytes);
  }
  return std::nullopt;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view without_section(std::string_view key) { return key.substr(key.rfind('.') + 1); }

}  // namespace

const std::string& Assignment::text() const {
  if (shape != Shape::kText) reject("takes one string or number");
  if (value.empty()) reject("the value is empty");
  if (value.find('\0') != std::string::npos) reject("the value holds a NUL");
  return value;
}

std::uint64_t Assignment::count(std::uint64_t least, std::uint64_t most) const {
  std::string digits = text();
  std::erase(digits, '_');
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || *end != '\0' || number < least || number > most) {
    reject(fmt::format("{:?} is not a whole number from {} to {}", value, least, most));
  }
  return number;
}

std::uint64_t Assignment::size(std::uint64_t least, std::uint64_t most) const {
  const auto bytes = parse_size(text());
  if (!bytes) reject(fmt::format("{:?} is not a size, such as \"64KiB\" or \"10GB\"", value));
  if (*bytes < static_cast<long double>(least) || *bytes > static_cast<long double>(most)) {
    reject(fmt::format("{} is not from {} to {}", value, format_size(least), format_size(most)));
  }
  return static_cast<std::uint64_t>(*bytes);
}

Micros Assignment::duration(Micros least, Micros most) const {
  const auto length = parse_duration(text());
  if (!length) reject(fmt::format("{:?} is not a time with a unit, such as \"100ms\" or \"5min\"", value));
  if (*length < least || *length > most) {
    reject(fmt::format("{} is not from {} to {}", value, format_duration(least), format_duration(most)));
  }
  return *length;
}

bool Assignment::flag() const {
  if (value != "true" && value != "false") reject("give true or false");
  return value == "true";
}

std::filesystem::path Assignment::path() const { return base / text(); }

std::filesystem::path Assignment::readable_file() const {
  auto file = path();
  if (access(file.c_str(), R_OK) != 0) reject(fmt::format("{}: {}", file.string(), std::strerror(errno)));
  return file;
}

std::vector<Assignment> Assignment::items() const {
  return shape == Shape::kList ? parts : std::vector{*this};
}

bool Assignment::is_unlimited() const { return text() == "none" || value == "never" || value == "forever"; }

void Assignment::reject(std::string_view cause) const { throw Error("{}: {}: {}", origin, key, cause); }

void Assignment::reject_key(const std::vector<std::string_view>& valid) const {
  // The right name in the wrong section is as near as a slip of one letter.
  const std::string_view nearest = std::ranges::min(valid, {}, [&](std::string_view candidate) {
    return std::min(edit_distance(key, candidate),
                    1 + 2 * edit_distance(without_section(key), without_section(candidate)));
  });
  const bool misplaced = nearest != key && nearest == without_section(key);
  throw Error("{}: unknown key {:?}; the nearest valid key is \"{}\"{}", origin, key, nearest,
              misplaced ? ", which goes above the first [section]" : "");
}

std::string_view without_end_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string format_size(std::uint64_t bytes) {
  const auto* unit =
      std::ranges::find_if(kSizeUnits, [&](const SizeUnit& each) { return bytes % each.bytes == 0; });
  return fmt::format("{}{}", bytes / unit->bytes, unit->name);
}

}  // namespace ratchetlog
