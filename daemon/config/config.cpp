#include "daemon/config/config.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "daemon/config/listener.hpp"
#include "daemon/config/listener_url.hpp"
#include "daemon/config/toml.hpp"
#include "schema/base/duration.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kSystemConfigFile = "/etc/ratchetlog/ratchetlog.toml";

// Each is compared with every other.
constexpr std::size_t kMaxListeners = 1024;

// Each list adds to those of earlier files, but an empty one clears them.
void add_listeners(Config& config, const Assignment& list) {
  if (list.items().empty()) config.input.listeners.clear();
  std::set<std::string> urls;
  for (const ListenerConfig& listener : config.input.listeners) urls.insert(listener.url());
  for (const Assignment& item : list.items()) {
    if (config.input.listeners.size() == kMaxListeners)
      item.reject(fmt::format("a daemon has at most {} listeners", kMaxListeners));
    ListenerConfig listener = read_listener(item);
    const bool any_port = !listener.uses_path() && listener.port == 0;
    if (!any_port && !urls.insert(listener.url()).second) {
      item.reject(fmt::format("{} is given twice", listener.url()));
    }
    config.input.listeners.push_back(std::move(listener));
  }
}

std::optional<MetricsAddress> read_metrics_address(const Assignment& address) {
  if (address.is_unlimited()) return std::nullopt;
  const std::size_t colon = address.value.rfind(':');
  if (colon == std::string::npos || address.value.ends_with(']') ||
      address.value.find_first_of("/?") != std::string::npos) {
    address.reject(fmt::format("{:?} is not HOST:PORT, such as \"127.0.0.1:9514\"", address.value));
  }
  Assignment url = address;
  url.value = "tcp://" + address.value;
  const ListenerConfig place = read_url(url).address;
  return MetricsAddress{place.host, place.port};
}

std::string show_metrics_address(const Config& config) {
  if (!config.metrics) return "none";
  const std::string url = ListenerConfig{.host = config.metrics->host, .port = config.metrics->port}.url();
  return fmt::format("{:?}", url.substr(url.find("//") + 2));
}

void read_masks(Config& config, const Assignment& list) {
  config.input.mask.patterns.clear();
  for (const Assignment& item : list.items()) {
    const std::string& source = item.text();
    try {
      config.input.mask.patterns.emplace_back(source, Pattern(source));
    } catch (const Error& error) {
      item.reject(error.what());
    }
  }
}

constexpr std::array<Setting, 20> kSettings{{
    {"dir", [](Config& c, const Assignment& a) { c.dir = a.path(); },
     [](const Config& c) { return fmt::format("{:?}", c.dir.string()); }},
    {"listen", add_listeners,
     [](const Config& c) {
       return format_list(c.input.listeners, [](const auto& l) { return describe(l); });
     }},
    {"listener", add_listeners, nullptr},
    {"plugins",
     [](Config& c, const Assignment& a) {
       c.plugins.clear();
       for (const Assignment& item : a.items()) c.plugins.push_back(item.path());
     },
     [](const Config& c) { return format_list(c.plugins, std::identity()); }},

    {"batch.max_delay", [](Config& c, const Assignment& a) { c.batch.max_delay = a.duration(0, kHour); },
     [](const Config& c) { return format_duration(c.batch.max_delay); }},
    {"batch.max_records", [](Config& c, const Assignment& a) { c.batch.max_records = a.count(1, 65536); },
     [](const Config& c) { return std::to_string(c.batch.max_records); }},

    {"key.interval",
     [](Config& c, const Assignment& a) { c.key.interval = a.duration(100 * kMillisecond, 366 * kDay); },
     [](const Config& c) { return format_duration(c.key.interval); }},
    {"key.threshold", [](Config& c, const Assignment& a) { c.key.threshold = a.count(1, INT64_MAX); },
     [](const Config& c) { return std::to_string(c.key.threshold); }},
    {"key.urgent",
     [](Config& c, const Assignment& a) {
       c.key.urgent.clear();
       for (const Assignment& item : a.items()) c.key.urgent.push_back(item.text());
     },
     [](const Config& c) { return format_list(c.key.urgent, std::identity()); }},
    {"key.passphrase_file",
     [](Config& c, const Assignment& a) {
       c.key.passphrase_file = a.is_unlimited() ? std::nullopt : std::optional(a.path());
     },
     [](const Config& c) {
       return c.key.passphrase_file ? fmt::format("{:?}", c.key.passphrase_file->string()) : "none";
     }},

    {"store.max_size",
     [](Config& c, const Assignment& a) {
       c.store.max_size = a.is_unlimited() ? std::nullopt : std::optional(a.size(64 << 10, 1ULL << 50));
     },
     [](const Config& c) { return c.store.max_size ? format_size(*c.store.max_size) : "none"; }},

    {"input.max_message",
     [](Config& c, const Assignment& a) { c.input.max_message = a.size(16, Record::kMaxRaw); },
     [](const Config& c) { return format_size(c.input.max_message); }},
    {"input.max_connections",
     [](Config& c, const Assignment& a) { c.input.max_connections = a.count(1, 1'000'000); },
     [](const Config& c) { return std::to_string(c.input.max_connections); }},
    {"input.max_connections_per_host",
     [](Config& c, const Assignment& a) { c.input.max_connections_per_host = a.count(1, 1'000'000); },
     [](const Config& c) { return std::to_string(c.input.max_connections_per_host); }},
    {"input.max_buffered",
     [](Config& c, const Assignment& a) { c.input.max_buffered = a.size(2 * Record::kMaxRaw, 1ULL << 40); },
     [](const Config& c) { return format_size(c.input.max_buffered); }},
    {"input.handshake_timeout",
     [](Config& c, const Assignment& a) {
       c.input.handshake_timeout = a.duration(100 * kMillisecond, kHour);
     },
     [](const Config& c) { return format_duration(c.input.handshake_timeout); }},
    {"input.idle_timeout",
     [](Config& c, const Assignment& a) {
       c.input.idle_timeout =
           a.is_unlimited() ? std::nullopt : std::optional(a.duration(100 * kMillisecond, 366 * kDay));
     },
     [](const Config& c) { return c.input.idle_timeout ? format_duration(*c.input.idle_timeout) : "never"; }},
    {"input.mask", read_masks,
     [](const Config& c) {
       return format_list(c.input.mask.patterns, [](const auto& each) { return each.first; });
     }},
    {"input.mask_cards", [](Config& c, const Assignment& a) { c.input.mask.cards = a.flag(); },
     [](const Config& c) { return fmt::format("{}", c.input.mask.cards); }},

    {"metrics.listen", [](Config& c, const Assignment& a) { c.metrics = read_metrics_address(a); },
     show_metrics_address},
}};

std::vector<Setting> all_settings() {
  std::vector<Setting> all(kSettings.begin(), kSettings.end());
  for (const auto more :
       {retention_settings(), publish_settings(), kafka_settings(), destination_settings()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

void apply_setting(Config& config, const Assignment& assignment) {
  const std::vector<Setting> settings = all_settings();
  const auto setting = std::ranges::find(settings, assignment.key, &Setting::key);
  if (setting == settings.end()) {
    std::vector<std::string_view> valid;
    valid.reserve(settings.size());
    for (const Setting& each : settings) valid.push_back(each.key);
    assignment.reject_key(valid);
  }
  setting->read(config, assignment);
}

// A system file that is there but cannot be looked at must fail, not be passed over.
bool may_exist(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::exists(file, error) || error;
}

// The files of conf.d beside `file`, by name. What editors and dpkg leave there is passed over.
std::vector<std::filesystem::path> drop_ins_of(const std::filesystem::path& file) {
  const std::filesystem::path folder = file.parent_path() / "conf.d";
  if (!may_exist(folder)) return {};
  // Beside a file in /tmp, anyone could have made the folder.
  struct stat of_folder {};
  struct stat of_file {};
  if (stat(folder.c_str(), &of_folder) == 0 && stat(file.c_str(), &of_file) == 0 && of_folder.st_uid != 0 &&
      of_folder.st_uid != of_file.st_uid) {
    throw Error("{}: belongs to neither root nor the owner of {}", folder.string(), file.string());
  }

  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator each(folder, error), end; each != end; each.increment(error)) {
    const std::string name = each->path().filename();
    if (name.starts_with('.')) continue;
    if (name.ends_with(".conf"))
      throw Error("{}: only names that end in .toml are read", each->path().string());
    if (name.ends_with(".toml")) files.push_back(each->path());
  }
  if (error) throw Error("{}: {}", folder.string(), error.message());
  std::ranges::sort(files);
  return files;
}

std::vector<std::filesystem::path> files_to_read(const ConfigSources& sources) {
  if (sources.dir && !sources.file) return {};
  const std::filesystem::path file = sources.file.value_or(kSystemConfigFile);
  std::vector<std::filesystem::path> files = drop_ins_of(file);
  if (sources.file || may_exist(file)) files.insert(files.begin(), file);
  return files;
}

}  // namespace

Config load_config(const ConfigSources& sources) {
  Config config{.files = files_to_read(sources)};
  for (const std::filesystem::path& file : config.files) {
    for (const Assignment& assignment : read_toml_file(file)) apply_setting(config, assignment);
  }
  for (const std::string& argument : sources.set) {
    const Assignment assignment = read_override(argument);
    if (assignment.key == "listen") config.input.listeners.clear();
    apply_setting(config, assignment);
  }
  for (const std::string& url : sources.listen) {
    add_listeners(config, {.origin = "--listen", .key = "url", .value = url});
  }
  config.plugins.insert(config.plugins.end(), sources.plugins.begin(), sources.plugins.end());
  if (sources.dir) config.dir = *sources.dir;
  for (ListenerConfig& listener : config.input.listeners) listener.log_folder = config.dir;
  return config;
}

std::string describe(const Config& config) {
  std::string line;
  for (const Setting& setting : all_settings()) {
    if (setting.show == nullptr) continue;
    line += fmt::format("{}{}={}", line.empty() ? "" : " ", setting.key, setting.show(config));
  }
  return line;
}

}  // namespace ratchetlog
