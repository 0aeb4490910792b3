// Stands in for this folder in a build without librdkafka.
#include "daemon/mirror/kafka/command.hpp"
#include "daemon/service/kafka_subsystem.hpp"

namespace ratchetlog {
namespace {

[[noreturn]] void refuse_kafka() {
  throw Error("this program was built without Kafka; install librdkafka-dev and build with -Dkafka=enabled");
}

}  // namespace

void check_kafka(const KafkaConfig& config) {
  if (config != KafkaConfig()) refuse_kafka();
}

std::unique_ptr<Subsystem> make_kafka_subsystem(const SubsystemContext& context, Sealer& /*sealer*/) {
  check_kafka(context.config.kafka);
  return nullptr;
}

void run_mirror(const MirrorArguments& /*arguments*/) { refuse_kafka(); }

}  // namespace ratchetlog
