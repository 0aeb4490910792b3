// One librdkafka producer or consumer. Its events and errors all come through poll(), so the library's
// threads never call our code.
#pragma once

#include <optional>

#include "daemon/kafka/settings.hpp"
#include "daemon/net/wakeup.hpp"

namespace ratchetlog::kafka {

// An error or a warning. The library retries by itself unless it is fatal.
struct ClientError {
  std::string text;
  bool fatal = false;
  bool skipped_messages = false;  // The broker no longer had the offset that was asked for.
};

class Client {
 public:
  struct DestroyEvent {
    void operator()(rd_kafka_event_t* event) const { rd().kafka_event_destroy(event); }
  };
  using Event = std::unique_ptr<rd_kafka_event_t, DestroyEvent>;

  // Throws Error. `settings` must outlive it.
  Client(rd_kafka_type_t type, const ClientSettings& settings, ClientSettings::Conf conf);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // From now on `wakeup`, which must outlive this, is notified when an event comes to an empty queue.
  void notify_at_events(const Wakeup& wakeup);

  // Null if there is none in time.
  Event poll(Micros timeout);

  // Nothing for other events. The output of the property `debug` goes to standard error.
  std::optional<ClientError> error_in(const Event& event) const;

  rd_kafka_t* get() const { return handle_; }
  rd_kafka_queue_t* queue() const { return queue_; }

 private:
  const ClientSettings& settings_;
  rd_kafka_t* handle_ = nullptr;
  rd_kafka_queue_t* queue_ = nullptr;
  bool has_broker_status_ = false;  // Of a broker, or why one cannot be reached.
};

}  // namespace ratchetlog::kafka
