#include "daemon/output/forward/options/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

#include "daemon/config/listener_url.hpp"

namespace ratchetlog::forward {
namespace {

// rsyslog reads what goes beyond this as another message, whose sender could choose its host and number.
constexpr std::size_t kUsualSyslogLimit = 8096;
constexpr std::size_t kSmallestEventLimit = 2048;  // Any header fits.
constexpr std::size_t kLargestDatagram = 65'507;
constexpr std::size_t kLargestRelpFrame = 128 << 10;
constexpr std::size_t kLargestEventLimit = 4 << 20;

// Hands out options, and remembers which were asked for, so that any other can be refused.
class OptionReader {
 public:
  explicit OptionReader(const DestinationUrl& destination) : destination_(destination) {}

  const Assignment* find(std::string_view name) {
    known_.push_back(name);
    return destination_.option(name);
  }

  bool flag(std::string_view name) {
    const Assignment* given = find(name);
    return given != nullptr && given->flag();
  }

  // The place of its value among the words.
  std::optional<std::size_t> choice(std::string_view name, std::initializer_list<std::string_view> words) {
    const Assignment* given = find(name);
    if (given == nullptr) return std::nullopt;
    const auto* found = std::ranges::find(words, given->text());
    if (found == words.end()) given->reject(fmt::format("must be one of {}", fmt::join(words, ", ")));
    return static_cast<std::size_t>(found - words.begin());
  }

  std::vector<std::string> list(std::string_view name) {
    std::vector<std::string> values;
    if (const Assignment* given = find(name)) {
      for (const Assignment& item : given->items()) values.push_back(item.text());
      if (values.empty()) given->reject("needs a value");
    }
    return values;
  }

  void refuse_others() const { destination_.allow_only(known_); }

 private:
  const DestinationUrl& destination_;
  std::vector<std::string_view> known_;
};

FilterOptions read_filter(OptionReader& options) {
  FilterOptions filter;
  filter.hosts = options.list("host");
  filter.apps = options.list("app");
  filter.transports = options.list("transport");
  filter.words = options.list("word");
  filter.any_words = options.list("any_word");
  filter.fields = options.list("field");
  filter.peers = options.list("peer");
  filter.excludes = options.list("exclude");
  filter.excluded_hosts = options.list("exclude_host");
  filter.excluded_apps = options.list("exclude_app");
  if (const Assignment* given = options.find("priority")) filter.priority = given->text();
  if (const Assignment* given = options.find("grep")) filter.pattern = given->text();
  filter.case_sensitive = options.flag("case_sensitive");
  return filter;
}

void read_syslog_options(const DestinationUrl& destination, OptionReader& options, Settings& settings) {
  // The address has the form and the usual port of a listener's.
  Assignment place = destination.url;
  place.value = destination.text();
  const ListenerConfig address = read_url(place).address;
  if (address.host == "*" || address.port == 0)
    place.reject(fmt::format("{:?} needs the receiver's host and port", place.value));
  settings.host = address.host;
  settings.port = address.port;
  settings.place = address.url();

  const bool is_relp = settings.carrier == Carrier::kRelp;
  const bool is_udp = settings.carrier == Carrier::kUdp;
  settings.max_size = is_relp ? kLargestRelpFrame : kUsualSyslogLimit;
  if (const Assignment* given = options.find("max_size"))
    settings.max_size = given->size(kSmallestEventLimit, is_udp ? kLargestDatagram : kLargestEventLimit);
  if (settings.carrier == Carrier::kTcp) {
    settings.frames_by_line = options.choice("framing", {"counted", "lines"}) == 1U;
    if (const Assignment* given = options.find("resend")) settings.resend = given->size(0, 1 << 30);
  }
  const std::optional<std::size_t> newlines = options.choice("newlines", {"keep", "escape"});
  if (settings.frames_by_line && newlines == 0U) place.reject("framing=lines cannot keep newlines");
  settings.escapes_newlines = settings.frames_by_line || newlines == 1U;
  settings.has_details = options.flag("details");
  if (is_relp) return;
  if (const Assignment* given = options.find("confirm_after"))
    settings.confirm_after = given->duration(0, kHour);
  if (const Assignment* given = is_udp ? options.find("rate") : nullptr)
    settings.rate = static_cast<std::int64_t>(given->count(1, 10'000'000));
}

// HOST[:PORT], which has the same form for any scheme. False if it is malformed.
bool read_http_authority(std::string_view scheme, std::string authority, Settings& settings) {
  if (authority.ends_with(']') || authority.find(':') == std::string::npos)
    authority += scheme == "https" ? ":443" : ":80";
  try {
    const ListenerConfig address = read_url({.value = "tcp://" + authority}).address;
    settings.host = address.host;
    settings.port = address.port;
    return address.host != "*" && address.port != 0;
  } catch (const Error&) {
    return false;
  }
}

void read_http_options(const DestinationUrl& destination, OptionReader& options, Settings& settings) {
  constexpr std::array kFormats{Format::kOtlp, Format::kHec, Format::kJson};
  constexpr std::array kUsualPaths{"/v1/logs", "/services/collector/event", "/"};
  const std::optional<std::size_t> format = options.choice("format", {"otlp", "hec", "json"});
  if (!format) destination.url.reject(fmt::format("{} needs format=otlp, hec or json", destination.text()));
  settings.format = kFormats.at(*format);

  const std::string& address = destination.address;
  const std::size_t slash = std::min(address.find('/'), address.size());
  const auto is_visible = [](char each) { return each > ' ' && each <= '~' && each != '#'; };
  if (!read_http_authority(destination.scheme, address.substr(0, slash), settings) ||
      !std::ranges::all_of(address, is_visible))
    destination.url.reject(fmt::format("{:?} does not end in HOST:PORT/PATH", destination.text()));
  const std::string path = address.size() - slash > 1 ? address.substr(slash) : kUsualPaths.at(*format);
  settings.url = settings.place =
      fmt::format("{}://{}{}", destination.scheme, address.substr(0, slash), path);
  if (const Assignment* given = options.find("query")) {
    if (!std::ranges::all_of(given->text(), is_visible)) given->reject("must be written as in a URL");
    settings.url += "?" + given->text();
  }

  settings.max_size = kLargestEventLimit;
  if (const Assignment* given = options.find("max_size"))
    settings.max_size = given->size(kSmallestEventLimit, kLargestEventLimit);
  if (const Assignment* given = options.find("max_request"))
    settings.max_request = given->size(1024, 16 << 20);
  if (const Assignment* given = destination.option("token"))
    given->reject("a token does not go in the settings; put it in a file, and name that as token_file");
  if (const Assignment* given = options.find("token_file")) settings.token_file = given->readable_file();
  if (const Assignment* given = options.find("header_file")) settings.header_file = given->readable_file();
  if (settings.format != Format::kHec) return;
  if (const Assignment* given = options.find("index")) settings.index = given->text();
  if (const Assignment* given = options.find("sourcetype")) settings.sourcetype = given->text();
}

std::string read_name(OptionReader& options) {
  const Assignment* given = options.find("name");
  if (given == nullptr) return {};
  const std::string& name = given->text();
  if (name.empty() || name.size() > 40 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    given->reject("takes 1 to 40 small letters, digits, hyphens and underscores");
  }
  return name;
}

}  // namespace

Settings read_settings(const DestinationUrl& destination) {
  const std::string& scheme = destination.scheme;
  OptionReader options(destination);
  Settings settings;
  settings.carrier = scheme.starts_with("http")   ? Carrier::kHttp
                     : scheme.starts_with("relp") ? Carrier::kRelp
                     : scheme == "udp"            ? Carrier::kUdp
                                                  : Carrier::kTcp;
  (settings.carrier == Carrier::kHttp ? read_http_options : read_syslog_options)(destination, options,
                                                                                 settings);
  if (scheme == "https" || scheme.ends_with("tls")) {
    for (const char* name : {"ca", "cert", "key"}) options.find(name);
    settings.tls = destination.tls();
  }
  if (const Assignment* given = options.find("timeout")) settings.timeout = given->duration(kSecond, kHour);

  settings.name = read_name(options);
  settings.starts_now = options.choice("start", {"oldest", "now"}) == 1U;
  options.find("hold");  // Every destination has it, and its Description reads it.
  settings.filter = read_filter(options);
  options.refuse_others();
  try {
    const Filter checked(settings.filter);
  } catch (const Error& error) {
    destination.url.reject(fmt::format("the filter of {}: {}", settings.place, error.what()));
  }
  return settings;
}

}  // namespace ratchetlog::forward
