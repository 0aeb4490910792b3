// Reads the store and feeds a Producer, on a thread of its own, so that no outage reaches the sealer.
#pragma once

#include <mutex>
#include <thread>

#include "daemon/output/kafka/producer.hpp"
#include "schema/base/clock.hpp"
#include "schema/wire/parcel_reader.hpp"

namespace ratchetlog::kafka {

class ShippingThread {
 public:
  struct Plan {
    std::filesystem::path store;
    const char* vfs;
    std::string topic;
    std::size_t max_message;
  };

  struct News {
    Shipped shipped;
    std::optional<std::string> last_error;
  };

  // `bell` rings when there is news. Throws Error if the settings make no producer.
  ShippingThread(Plan plan, const ClientSettings& settings, Shipped start, const Wakeup& bell);
  ~ShippingThread() { finish(0); }

  // The seals before this number are durable.
  void ship_before(std::int64_t number);

  void go_back(Shipped place);
  News take_news();

  // Ends when all is shipped, or the time is up.
  void finish(Micros timeout);

 private:
  struct Orders {
    std::int64_t end = 0;
    std::optional<Shipped> go_back;
    std::optional<Micros> finish_by;
  };

  void run();
  bool ship_some(std::int64_t end);
  void fail(const std::string& cause, bool too_large);
  void tell(std::optional<std::string> last_error);

  const Plan plan_;
  const ClientSettings& settings_;
  const Wakeup& news_bell_;
  Wakeup work_bell_;
  Clock clock_;

  // The thread's own.
  std::size_t max_message_;
  std::optional<Producer> producer_;
  std::optional<ParcelReader> reader_;
  Shipped shipped_;
  std::int64_t unsent_;
  Micros retry_at_ = 0;
  Micros back_off_ = 0;

  std::mutex mutex_;
  Orders orders_;
  News news_;

  std::thread thread_;
};

}  // namespace ratchetlog::kafka
