#include "daemon/service/kafka_subsystem.hpp"

#include "daemon/input/kafka/topic_input.hpp"
#include "daemon/output/kafka/shipper.hpp"

namespace ratchetlog {
namespace {

bool uses_kafka(const KafkaConfig& config) {
  return !config.input_topics.empty() || !config.output_topic.empty();
}

// Made even without Kafka, to say that a reload did not turn it on.
class KafkaSubsystem : public Subsystem {
 public:
  KafkaSubsystem(const SubsystemContext& context, Sealer& sealer)
      : context_(context), config_(context.config.kafka) {
    check_kafka(config_);
    if (uses_kafka(config_)) settings_.emplace(config_.access);
    if (!config_.input_topics.empty())
      parts_.push_back(std::make_unique<kafka::TopicInput>(context, *settings_, sealer));
    if (!config_.output_topic.empty())
      parts_.push_back(std::make_unique<kafka::Shipper>(context, *settings_, sealer));
  }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    if (verb == "reship" && config_.output_topic.empty()) {
      answer({false, "this daemon ships nothing: kafka.output.topic is not set"});
      return true;
    }
    return std::ranges::any_of(parts_, [&](auto& part) { return part->handle(verb, argument, answer); });
  }

  void follow(const SealingProgress& progress) override {
    for (const auto& part : parts_) part->follow(progress);
  }

  void reload() override {
    if (context_.config.kafka != config_)
      context_.batcher.report("restart-needed", "the Kafka settings change only at a restart");
  }

  void describe(std::vector<StatusField>& fields) const override {
    for (const auto& part : parts_) part->describe(fields);
  }

  void stop() override {
    for (const auto& part : parts_) part->stop();
  }

  void finish(Sealer& sealer) override {
    for (const auto& part : parts_) part->finish(sealer);
  }

 private:
  const SubsystemContext& context_;
  const KafkaConfig config_;
  std::optional<kafka::ClientSettings> settings_;
  std::vector<std::unique_ptr<Subsystem>> parts_;
};

}  // namespace

void check_kafka(const KafkaConfig& config) {
  if (!uses_kafka(config)) {
    if (config.access.brokers.empty()) return;
    throw Error("kafka.brokers is set, but neither kafka.input.topics nor kafka.output.topic");
  }
  if (config.access.brokers.empty()) throw Error("a Kafka topic is set, but not kafka.brokers");
  if (std::ranges::count(config.input_topics, config.output_topic) > 0)
    throw Error("kafka.output.topic is among kafka.input.topics, so the daemon would seal its own seals");
  const kafka::ClientSettings settings(config.access);
}

std::unique_ptr<Subsystem> make_kafka_subsystem(const SubsystemContext& context, Sealer& sealer) {
  return std::make_unique<KafkaSubsystem>(context, sealer);
}

}  // namespace ratchetlog
