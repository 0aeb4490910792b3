#include "daemon/output/kafka/topic_destination.hpp"

#include "daemon/output/kafka/producer.hpp"

namespace ratchetlog::kafka {
namespace {

class TopicDestination final : public output::Destination {
 public:
  explicit TopicDestination(const KafkaConfig& config)
      : settings_(config.access),
        topic_(config.output_topic),
        configured_max_message_(config.output_max_message) {}

  Description description() const override {
    return {.key = "kafka",
            .label = "Kafka",
            .error_event = "kafka-error",
            .target_kind = "topic",
            .target = topic_,
            .has_own_fields = true};
  }

  std::unique_ptr<output::Session> open(const Wakeup& wakeup) override {
    return std::make_unique<Producer>(settings_, topic_, max_message_, wakeup);
  }

  std::optional<std::string> adapt_to(const std::exception& failure) override {
    if (dynamic_cast<const MessageTooLarge*>(&failure) != nullptr && max_message_ > kSmallestKafkaMessage) {
      max_message_ = std::max(max_message_ / 2, kSmallestKafkaMessage);
      return "trying smaller messages, but lower kafka.output.max_message to the topic's limit";
    }
    // The topic's limit may be raised before the next attempt.
    max_message_ = configured_max_message_;
    return std::nullopt;
  }

 private:
  const ClientSettings settings_;
  const std::string topic_;
  const std::size_t configured_max_message_;
  std::size_t max_message_ = configured_max_message_;
};

}  // namespace

output::Destinations configured_destinations(const Config& config) {
  output::Destinations destinations;
  if (!config.kafka.output_topic.empty())
    destinations.push_back(std::make_unique<TopicDestination>(config.kafka));
  return destinations;
}

}  // namespace ratchetlog::kafka
