// A member of a consumer group. It commits only the offsets that it is told to.
#pragma once

#include "daemon/kafka/client.hpp"

namespace ratchetlog::kafka {

struct Partition {
  std::string topic;
  std::int32_t number = 0;

  bool operator<(const Partition& other) const {
    return number != other.number ? number < other.number : topic.compare(other.topic) < 0;
  }
};

using Offsets = std::map<Partition, std::int64_t>;

// Valid during the call that hands it over.
struct Message {
  const Partition& partition;
  std::int64_t offset;
  std::int64_t timestamp;
  std::string_view value;
};

class Consumer {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;

    // Returns where to start: an offset, RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_STORED.
    virtual std::int64_t gain(const Partition& partition) = 0;

    // The group waits until release() is called, now or later.
    virtual void lose(const std::vector<Partition>& partitions) = 0;

    virtual void take(const Message& message) = 0;
    virtual void reach_end(const Partition& partition, std::int64_t offset) = 0;
    virtual void on_error(const ClientError& problem) = 0;
  };

  // Throws Error.
  Consumer(const ClientSettings& settings, const std::string& group, const std::vector<std::string>& topics,
           Properties defaults, Reader& reader);

  void notify_at_events(const Wakeup& wakeup) { client_.notify_at_events(wakeup); }

  // Hands one event to the reader. False if there was none in time.
  bool poll(Micros timeout);

  // The next offsets to read. They are committed within a second, and at release() and close().
  void commit(const Offsets& offsets);

  // Lets go of what the reader was told to lose, if anything.
  void release();

  void seek(const Partition& partition, std::int64_t offset);

  // Whether the group has assigned it its partitions, which may be none.
  bool has_joined() const { return has_joined_; }

  // Both ask the broker, and give nothing without its answer.
  std::optional<std::int32_t> count_partitions(const std::string& topic, Micros timeout);
  std::optional<Offsets> ends(Offsets partitions, Micros timeout);

  // The group's offsets, of those partitions that have one. It blocks, and any thread may call it. Throws
  // Error.
  Offsets committed(const Offsets& partitions, Micros timeout) const;

  // Where the partition began at the last fetch.
  std::optional<std::int64_t> oldest_offset(const Partition& partition) const;

  // Commits and leaves, if the broker answers in time. The reader gets no more calls.
  void close(Micros timeout);

 private:
  void rebalance(const Client::Event& event);
  void assign(const Offsets& partitions, bool gained);

  Client client_;
  Reader& reader_;
  Partition current_;
  std::optional<Offsets> losing_;
  bool has_joined_ = false;
  bool closing_ = false;
};

}  // namespace ratchetlog::kafka
