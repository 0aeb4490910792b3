#pragma once

#include "daemon/subsystem/subsystem.hpp"

namespace ratchetlog {

MakeSubsystem make_kafka_subsystem;

// Throws the Error that these settings would cause at a start, without connecting to anything.
void check_kafka(const KafkaConfig& config);

}  // namespace ratchetlog
