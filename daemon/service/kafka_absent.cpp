// Stands in for all that needs librdkafka, in a build without it. check_config() refuses any Kafka setting,
// so there is never an input or a destination to make.
#include "daemon/input/kafka/kafka_input.hpp"
#include "daemon/kafka/config_check.hpp"
#include "daemon/mirror/kafka/command.hpp"
#include "daemon/output/kafka/topic_destination.hpp"

namespace ratchetlog::kafka {
namespace {

[[noreturn]] void refuse_kafka() {
  throw Error("this program was built without Kafka; install librdkafka-dev and build with -Dkafka=enabled");
}

}  // namespace

void check_config(const KafkaConfig& config) {
  if (config != KafkaConfig()) refuse_kafka();
}

std::unique_ptr<Subsystem> make_input(const KafkaInputNeeds& /*needs*/, const Sealer& /*sealer*/) {
  return nullptr;
}

output::Destinations configured_destinations(const Config& /*config*/) { return {}; }

void run_mirror(const mirror::Arguments& /*common*/, const MirrorArguments& /*arguments*/) { refuse_kafka(); }

}  // namespace ratchetlog::kafka
