// The daemon's settings. docs/reference/configuration.md describes each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/destination_config.hpp"
#include "daemon/config/input_config.hpp"
#include "daemon/config/kafka_config.hpp"
#include "daemon/config/publish_config.hpp"
#include "daemon/config/retention_config.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

struct MetricsAddress {
  std::string host;  // As a listener's.
  std::uint16_t port = 0;

  bool operator==(const MetricsAddress&) const = default;
};

struct Config {
  std::filesystem::path dir = "/var/lib/ratchetlog";
  struct {
    Micros max_delay = 100 * kMillisecond;
    std::size_t max_records = 4096;  // At most 65536.
  } batch;
  struct {
    Micros interval = 60 * kSecond;  // At least 100 ms.
    std::uint64_t threshold = 1'000'000;
    std::vector<std::string> urgent;
    std::optional<std::filesystem::path> passphrase_file;
  } key;
  struct {
    std::optional<std::uint64_t> max_size;
  } store;
  std::vector<std::filesystem::path> plugins;
  InputConfig input;
  RetentionConfig retention;
  PublishConfig publish;
  DestinationConfig destinations;
  KafkaConfig kafka;
  std::optional<MetricsAddress> metrics;
  std::vector<std::filesystem::path> files;  // Those that were read, in order.
};

// The command line's --config, --dir, --listen, --set and --plugin.
struct ConfigSources {
  std::optional<std::filesystem::path> file, dir;
  std::vector<std::string> listen, set;
  std::vector<std::filesystem::path> plugins;
};

// The defaults, overridden by the file, by conf.d/*.toml beside it, and by the command line. With neither
// `file` nor `dir`, the file is /etc/ratchetlog/ratchetlog.toml. Throws Error, naming file, line, key and
// cause.
Config load_config(const ConfigSources& sources);

// Every effective setting, on one line.
std::string describe(const Config& config);

}  // namespace ratchetlog
