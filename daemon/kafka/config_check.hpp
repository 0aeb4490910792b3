// Finds mistakes in the Kafka settings without connecting to anything. It can be included without librdkafka.
#pragma once

#include "daemon/config/kafka_config.hpp"

namespace ratchetlog::kafka {

// Throws Error. In a build without librdkafka, any Kafka setting is a mistake.
void check_config(const KafkaConfig& config);

}  // namespace ratchetlog::kafka
