#include "daemon/kafka/client.hpp"

#include <syslog.h>

#include <array>
#include <future>
#include <thread>

#include "schema/base/escape.hpp"

namespace ratchetlog::kafka {

Client::Client(rd_kafka_type_t type, const ClientSettings& settings, ClientSettings::Conf conf)
    : settings_(settings) {
  const bool consumes = type == RD_KAFKA_CONSUMER;
  rd().kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_ERROR | RD_KAFKA_EVENT_LOG |
                                             (consumes ? RD_KAFKA_EVENT_REBALANCE : RD_KAFKA_EVENT_DR));
  std::array<char, 512> cause{};
  handle_ = rd().kafka_new(type, conf.get(), cause.data(), cause.size());
  if (handle_ == nullptr) throw Error("Kafka: {}", settings.without_secrets(cause.data()));
  [[maybe_unused]] const auto* owned_by_handle = conf.release();

  if (consumes) rd().kafka_poll_set_consumer(handle_);
  queue_ = consumes ? rd().kafka_queue_get_consumer(handle_) : rd().kafka_queue_get_main(handle_);
  rd().kafka_set_log_queue(handle_, nullptr);
}

// The library waits for its threads, and one of them may be stuck in a name lookup.
Client::~Client() {
  rd().kafka_queue_io_event_enable(queue_, -1, nullptr, 0);
  rd().kafka_queue_destroy(queue_);
  std::packaged_task<void()> destroy(
      [handle = handle_] { rd().kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); });
  const std::future<void> destroyed = destroy.get_future();
  std::thread thread(std::move(destroy));
  if (destroyed.wait_for(std::chrono::seconds(2)) == std::future_status::ready) {
    thread.join();
  } else {
    thread.detach();
  }
}

void Client::notify_at_events(const Wakeup& wakeup) {
  const std::uint64_t one = 1;
  rd().kafka_queue_io_event_enable(queue_, wakeup.descriptor(), &one, sizeof one);
  wakeup.notify();
}

Client::Event Client::poll(Micros timeout) {
  Event event(rd().kafka_queue_poll(queue_, static_cast<int>(timeout / kMillisecond)));
  if (event && rd().kafka_event_type(event.get()) != RD_KAFKA_EVENT_LOG &&
      rd().kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    has_broker_status_ = true;
  }
  return event;
}

std::optional<ClientError> Client::error_in(const Event& event) const {
  if (rd().kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR) {
    if (rd().kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
      // It follows an error that names the cause, or the closing of an idle connection. Only a broker that
      // hangs up at once gives no other sign.
      if (has_broker_status_) return std::nullopt;
      return ClientError{
          "the brokers hang up unanswered; for TLS or SASL, set the property security.protocol"};
    }
    return ClientError{settings_.without_secrets(rd().kafka_event_error_string(event.get())),
                       rd().kafka_event_error_is_fatal(event.get()) != 0};
  }
  const char* facility = nullptr;
  const char* line = nullptr;
  int level = 0;
  if (rd().kafka_event_log(event.get(), &facility, &line, &level) != 0) return std::nullopt;
  std::string text = settings_.without_secrets(line);
  if (level == LOG_DEBUG) std::fprintf(stderr, "librdkafka: %s\n", printable(text).c_str());
  // One list of properties serves consumer and producer, so each is told of some that it ignores.
  if (level > LOG_WARNING || std::string_view(facility) == "CONFWARN") return std::nullopt;
  return ClientError{.text = std::move(text), .skipped_messages = std::string_view(facility) == "OFFSET"};
}

}  // namespace ratchetlog::kafka
