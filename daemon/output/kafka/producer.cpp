#include "daemon/output/kafka/producer.hpp"

namespace ratchetlog::kafka {
namespace {

// The store is the queue, so an outage costs no more memory than this.
constexpr std::size_t kMaxBytesInFlight = 4 << 20;

// For the key, and Kafka's own headers.
constexpr std::size_t kKafkaOverhead = 512;

ClientSettings::Conf producer_conf(const ClientSettings& settings, std::size_t max_message) {
  return settings.conf({}, {{"enable.idempotence", "true"},
                            {"enable.gapless.guarantee", "true"},
                            {"message.timeout.ms", "0"},
                            {"message.max.bytes", std::to_string(max_message)},
                            {"partitioner", "murmur2"}});
}

[[noreturn]] void fail_to_send(const std::string& topic, rd_kafka_resp_err_t error) {
  if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE)
    throw MessageTooLarge("topic {}: {}", topic, rd().kafka_err2str(error));
  throw Error("topic {}: {}", topic, rd().kafka_err2str(error));
}

std::vector<Buffer> pieces_of(const wire::Parcel& parcel, std::size_t max_message) {
  try {
    return wire::cut_into_pieces(parcel, max_message - kKafkaOverhead);
  } catch (const wire::SealTooLarge& error) {
    throw Error("{}; raise kafka.output.max_message and the topic's max.message.bytes", error.what());
  }
}

}  // namespace

Producer::Producer(const ClientSettings& settings, std::string topic, std::size_t max_message,
                   const Wakeup& wakeup)
    : topic_(std::move(topic)),
      max_message_(max_message),
      client_(RD_KAFKA_PRODUCER, settings, producer_conf(settings, max_message)) {
  client_.notify_at_events(wakeup);
}

bool Producer::has_room() const { return bytes_in_flight_ < kMaxBytesInFlight; }

void Producer::send(const wire::Parcel& parcel) {
  const std::string key = wire::message_key(parcel.seal().log);
  std::vector<Buffer> pieces = pieces_of(parcel, max_message_);
  InFlight& flight = in_flight_.emplace_back(InFlight{pieces.size()});
  for (Buffer& piece : pieces) {
    const auto error = rd().kafka_producev(client_.get(), RD_KAFKA_VTYPE_TOPIC, topic_.c_str(),
                                           RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
                                           key.data(), key.size(), RD_KAFKA_VTYPE_VALUE, piece.data(),
                                           piece.size(), RD_KAFKA_VTYPE_OPAQUE, &flight, RD_KAFKA_VTYPE_END);
    // poll() will report the cause.
    if (error == RD_KAFKA_RESP_ERR__FATAL) return;
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) fail_to_send(topic_, error);
    flight.bytes += piece.size();
    bytes_in_flight_ += piece.size();
  }
}

std::optional<std::string> Producer::poll() {
  std::optional<std::string> said;
  std::optional<std::string> fatal;
  while (const Client::Event event = client_.poll(fatal ? 100 * kMillisecond : 0)) {
    if (rd().kafka_event_type(event.get()) == RD_KAFKA_EVENT_DR) {
      confirm(event);
    } else if (auto problem = client_.error_in(event)) {
      (problem->fatal ? fatal : said) = std::move(problem->text);
    }
  }
  if (fatal) throw Error("{}", *fatal);
  return said;
}

void Producer::confirm(const Client::Event& event) {
  while (const rd_kafka_message_t* message = rd().kafka_event_message_next(event.get())) {
    // Messages are purged after a fatal error, which says why.
    if (message->err == RD_KAFKA_RESP_ERR__PURGE_QUEUE || message->err == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT)
      continue;
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) fail_to_send(topic_, message->err);
    --static_cast<InFlight*>(message->_private)->unconfirmed;
    advance();
  }
}

void Producer::advance() {
  for (; !in_flight_.empty() && in_flight_.front().unconfirmed == 0; in_flight_.pop_front()) {
    ++confirmed_;
    bytes_in_flight_ -= in_flight_.front().bytes;
  }
}

}  // namespace ratchetlog::kafka
