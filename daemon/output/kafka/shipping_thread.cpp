#include "daemon/output/kafka/shipping_thread.hpp"

#include <poll.h>

namespace ratchetlog::kafka {

ShippingThread::ShippingThread(Plan plan, const ClientSettings& settings, Shipped start, const Wakeup& bell)
    : plan_(std::move(plan)),
      settings_(settings),
      news_bell_(bell),
      max_message_(plan_.max_message),
      producer_(std::in_place, settings, plan_.topic, max_message_, work_bell_),
      shipped_(start),
      unsent_(start.next),
      news_{start},
      thread_([this] { run(); }) {}

void ShippingThread::ship_before(std::int64_t number) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(orders_.end, number) != number) work_bell_.ring();
}

void ShippingThread::go_back(Shipped place) {
  const std::lock_guard lock(mutex_);
  orders_.go_back = news_.shipped = place;
  work_bell_.ring();
}

ShippingThread::News ShippingThread::take_news() {
  const std::lock_guard lock(mutex_);
  return {news_.shipped, std::exchange(news_.last_error, std::nullopt)};
}

void ShippingThread::finish(Micros timeout) {
  if (!thread_.joinable()) return;
  std::unique_lock lock(mutex_);
  orders_.finish_by = clock_.since_boot() + timeout;
  lock.unlock();
  work_bell_.ring();
  thread_.join();
}

void ShippingThread::run() {
  for (;;) {
    work_bell_.answer();
    std::unique_lock lock(mutex_);
    const Orders orders = orders_;
    orders_.go_back.reset();
    lock.unlock();
    if (orders.go_back) {
      producer_.reset();
      shipped_ = *orders.go_back;
    }

    bool has_more = false;
    try {
      if (clock_.since_boot() >= retry_at_) has_more = ship_some(orders.end);
    } catch (const std::exception& error) {
      fail(error.what(), dynamic_cast<const MessageTooLarge*>(&error) != nullptr);
    }

    const Micros now = clock_.since_boot();
    if (orders.finish_by && (shipped_.next >= orders.end || now >= *orders.finish_by)) break;
    const Micros wake_at =
        std::min(orders.finish_by.value_or(now + kHour), producer_ ? now + kHour : retry_at_);
    pollfd bell{work_bell_.descriptor(), POLLIN, 0};
    if (!has_more && wake_at > now) poll(&bell, 1, static_cast<int>((wake_at - now) / kMillisecond) + 1);
  }
  reader_.reset();
  producer_.reset();
}

// True if more could be sent at once.
bool ShippingThread::ship_some(std::int64_t end) {
  if (!producer_) {
    producer_.emplace(settings_, plan_.topic, max_message_, work_bell_);
    unsent_ = shipped_.next;
  }
  if (unsent_ < end && producer_->has_room()) {
    if (!reader_) reader_.emplace(plan_.store, plan_.vfs);
    const std::optional<Parcel> parcel = reader_->first_from(unsent_);
    if (!parcel || parcel->seal().number >= end)
      throw Error("seal {} cannot be read from the store", unsent_);
    if (parcel->is_complete()) {
      producer_->send(*parcel);
    } else {
      producer_->pass_over(parcel->seal());
      tell(fmt::format("seal {} is damaged and was not shipped; run 'ratchetlog verify'",
                       parcel->seal().number));
    }
    unsent_ = parcel->seal().number + 1;
  }
  const Shipped before = shipped_;
  std::optional<std::string> complaint = producer_->poll(shipped_);
  if (shipped_ != before) back_off_ = 0;
  if (shipped_ != before || complaint) tell(std::move(complaint));
  return unsent_ < end && producer_->has_room();
}

void ShippingThread::fail(const std::string& cause, bool too_large) {
  producer_.reset();
  reader_.reset();
  if (too_large && max_message_ > kSmallestKafkaMessage) {
    max_message_ = std::max(max_message_ / 2, kSmallestKafkaMessage);
    return tell(cause + "; trying smaller messages, but lower kafka.output.max_message to the topic's limit");
  }
  // The topic's limit may be raised before the next attempt.
  max_message_ = plan_.max_message;
  back_off_ = std::clamp(2 * back_off_, 250 * kMillisecond, 30 * kSecond);
  retry_at_ = clock_.since_boot() + back_off_;
  tell(cause);
}

void ShippingThread::tell(std::optional<std::string> last_error) {
  const std::lock_guard lock(mutex_);
  if (!orders_.go_back) news_.shipped = shipped_;
  if (last_error) news_.last_error = std::move(last_error);
  news_bell_.ring();
}

}  // namespace ratchetlog::kafka
