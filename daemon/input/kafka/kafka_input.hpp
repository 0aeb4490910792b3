// The subsystem that seals syslog from Kafka topics. This header can be included without librdkafka.
#pragma once

#include "daemon/config/kafka_config.hpp"
#include "daemon/pipeline/record_sink.hpp"
#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog::kafka {

struct KafkaInputNeeds {
  uv_loop_t* loop;
  const KafkaConfig& config;
  const std::size_t& max_message;  // A reload changes it in place.
  const Clock& clock;
  RecordSink& sink;
  SealingThread& thread;
};

// Null if no topic is configured. Throws Error.
std::unique_ptr<Subsystem> make_input(const KafkaInputNeeds& needs, const Sealer& sealer);

}  // namespace ratchetlog::kafka
