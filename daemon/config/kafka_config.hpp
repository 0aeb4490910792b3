// The kafka.* settings, and the part of them that `ratchetlogctl mirror` takes on its command line.
#pragma once

#include <map>

#include "daemon/config/setting.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {

// How to reach a cluster, for the daemon and for a mirror. Each call replaces what it sets, or throws Error.
struct KafkaAccess {
  std::vector<std::string> brokers;
  std::map<std::string, std::string> properties;  // librdkafka's, by name. None is a secret.
  std::map<std::string, std::filesystem::path> secret_files;

  void read_brokers(const Assignment& list);
  void read_properties(const Assignment& list);
  void read_secret_files(const Assignment& list);

  bool operator==(const KafkaAccess&) const = default;
};

struct KafkaConfig {
  KafkaAccess access;
  std::vector<std::string> input_topics;
  std::string input_group = "ratchetlog";
  std::string input_zone = "local";
  std::string output_topic;  // Empty for none.
  std::size_t output_max_message = 1'000'000;

  bool operator==(const KafkaConfig&) const = default;
};

inline constexpr std::size_t kSmallestKafkaMessage = 8 << 10;

// Both throw Error.
const std::string& read_kafka_topic(const Assignment& name);
const std::string& read_kafka_group(const Assignment& name);

std::span<const Setting> kafka_settings();

}  // namespace ratchetlog
