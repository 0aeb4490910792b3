#include "daemon/config/destination_config.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "daemon/config/config.hpp"
#include "daemon/config/listener_url.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/lower_case.hpp"

namespace ratchetlog {
namespace {

// Each has a thread and a connection to the store.
constexpr std::size_t kMaxDestinations = 256;

constexpr std::array<std::string_view, 5> kWordsOfSecrets{"token", "secret", "password", "command", "header"};

DestinationUrl read_destination(const Assignment& item, const std::vector<std::string_view>& schemes) {
  auto [url, members] = url_and_members(item, "https://logs.example.org:8443");
  const std::string_view text = without_end_blanks(url.text());
  const std::string_view place = text.substr(0, text.find('?'));
  const std::size_t end_of_scheme = place.find("://");
  DestinationUrl result{.url = url, .scheme = in_lower_case(place.substr(0, end_of_scheme))};
  // The messages quote nothing, as the URL may hold a secret.
  if (end_of_scheme == std::string_view::npos || std::ranges::find(schemes, result.scheme) == schemes.end())
    url.reject(fmt::format("a destination starts with one of {}://", fmt::join(schemes, "://, ")));
  result.address = place.substr(end_of_scheme + 3);
  if (result.address.empty()) url.reject(fmt::format("{}:// needs an address after it", result.scheme));
  if (result.address.find('@') < result.address.find('/'))
    url.reject("a URL takes no user or password, as the settings are sealed in the log");

  result.options = read_query(url, text.substr(std::min(text.size(), place.size() + 1)));
  result.options.insert(result.options.end(), members.begin(), members.end());
  for (const Assignment& option : result.options) {
    if (result.option(option.key) != &option) option.reject("is given twice; give a list instead");
  }
  return result;
}

std::string describe_options(const DestinationUrl& destination, bool with_secrets) {
  std::string text;
  for (const Assignment& option : destination.options) {
    const bool is_secret = std::ranges::any_of(
        kWordsOfSecrets, [&](std::string_view word) { return option.key.find(word) != std::string::npos; });
    std::vector<std::string> values;
    for (const Assignment& item : option.items()) values.push_back(percent_encode(item.value));
    if (is_secret && !with_secrets) values = {"..."};
    text += fmt::format("{}{}={}", text.empty() ? '?' : '&', option.key, fmt::join(values, ","));
  }
  return text;
}

bool is_same_destination(const DestinationUrl& one, const DestinationUrl& other) {
  return one.text() == other.text() && describe_options(one, true) == describe_options(other, true);
}

// As with listeners, each list adds to those of earlier files, but an empty one or --set clears them.
void add_destinations(std::vector<DestinationUrl>& all, const Assignment& list,
                      const std::vector<std::string_view>& schemes) {
  if (list.items().empty() || list.origin == "--set") all.clear();
  for (const Assignment& item : list.items()) {
    if (all.size() == kMaxDestinations) item.reject(fmt::format("takes at most {}", kMaxDestinations));
    DestinationUrl destination = read_destination(item, schemes);
    if (std::ranges::any_of(all, [&](const auto& other) { return is_same_destination(destination, other); }))
      item.reject(fmt::format("{:?} is given twice", destination.text()));
    all.push_back(std::move(destination));
  }
}

std::string show_destinations(const std::vector<DestinationUrl>& all) {
  return format_list(all, [](const DestinationUrl& each) { return describe(each); });
}

}  // namespace

const Assignment* DestinationUrl::option(std::string_view name) const {
  const auto found = std::ranges::find(options, name, &Assignment::key);
  return found == options.end() ? nullptr : &*found;
}

void DestinationUrl::allow_only(const std::vector<std::string_view>& names) const {
  for (const Assignment& each : options) {
    if (names.empty()) each.reject(fmt::format("{}:// takes no options", scheme));
    if (std::ranges::find(names, each.key) == names.end()) each.reject_key(names);
  }
}

TlsClientSettings DestinationUrl::tls() const {
  const auto file = [&](std::string_view name) {
    const Assignment* given = option(name);
    return given != nullptr ? given->readable_file() : std::filesystem::path();
  };
  TlsClientSettings settings{.ca = file("ca"), .cert = file("cert"), .key = file("key")};
  if (settings.cert.empty() != settings.key.empty()) url.reject("give both `cert` and `key`, or neither");
  return settings;
}

std::string describe(const DestinationUrl& destination) {
  return destination.text() + describe_options(destination, false);
}

bool operator==(const DestinationConfig& one, const DestinationConfig& other) {
  return one.ship_interval == other.ship_interval &&
         std::ranges::equal(one.ship_to, other.ship_to, is_same_destination) &&
         std::ranges::equal(one.forward_to, other.forward_to, is_same_destination);
}

std::span<const Setting> destination_settings() {
  static constexpr std::array<Setting, 3> kRows{{
      {"ship.to",
       [](Config& c, const Assignment& a) {
         add_destinations(c.destinations.ship_to, a, {"https", "http", "file", "s3"});
       },
       [](const Config& c) { return show_destinations(c.destinations.ship_to); }},
      {"ship.interval",
       [](Config& c, const Assignment& a) { c.destinations.ship_interval = a.duration(0, kDay); },
       [](const Config& c) { return format_duration(c.destinations.ship_interval); }},
      {"forward.to",
       [](Config& c, const Assignment& a) {
         add_destinations(c.destinations.forward_to, a,
                          {"tcp", "tls", "relp", "relp+tls", "udp", "https", "http"});
       },
       [](const Config& c) { return show_destinations(c.destinations.forward_to); }},
  }};
  return kRows;
}

}  // namespace ratchetlog
