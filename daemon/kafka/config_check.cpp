#include "daemon/kafka/config_check.hpp"

#include <algorithm>

#include "daemon/kafka/settings.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::kafka {

void check_config(const KafkaConfig& config) {
  if (config.input_topics.empty() && config.output_topic.empty()) {
    if (config.access.brokers.empty()) return;
    throw Error("kafka.brokers is set, but neither kafka.input.topics nor kafka.output.topic");
  }
  if (config.access.brokers.empty()) throw Error("a Kafka topic is set, but not kafka.brokers");
  if (std::ranges::count(config.input_topics, config.output_topic) > 0)
    throw Error("kafka.output.topic is among kafka.input.topics, so the daemon would seal its own seals");
  const ClientSettings settings(config.access);
}

}  // namespace ratchetlog::kafka
