// Seals raw syslog from Kafka, on the event loop. The group learns of a message only once it is durable here.
#pragma once

#include <future>
#include <set>

#include "daemon/input/kafka/gap_check.hpp"
#include "daemon/input/kafka/kafka_input.hpp"
#include "daemon/input/kafka/overlap.hpp"
#include "daemon/kafka/consumer.hpp"
#include "daemon/parse/parser.hpp"
#include "daemon/subsystem/last_error.hpp"

namespace ratchetlog::kafka {

class TopicInput : public Subsystem, private Consumer::Reader {
 public:
  TopicInput(const KafkaInputNeeds& needs, const Sealer& sealer);

  void describe(std::vector<StatusField>& fields) const override;
  void stop() override;
  void finish(Sealer& sealer) override;

 private:
  struct PartitionState {
    std::string bookmark_name;  // Empty if there is no room for another bookmark.
    Overlap overlap;
    GapCheck gaps;
  };

  std::int64_t gain(const Partition& partition) override;
  void lose(const std::vector<Partition>& partitions) override;
  void take(const Message& message) override;
  void reach_end(const Partition& partition, std::int64_t offset) override;
  void on_error(const ClientError& problem) override;

  void join();
  void join_again();
  void read();
  void deliver(const Message& message, const PartitionState& state);
  bool knows_group_offsets();
  void report_gap(const Partition& partition, PartitionState& state, std::int64_t offset);
  void start_over(const Partition& partition, PartitionState& state, std::int64_t offset);
  void go_back(const Partition& partition, PartitionState& state);
  void commit_after_events(const Partition& partition, std::int64_t offset);
  void commit_when_durable();
  void release();

  const std::size_t& max_message_;
  SealingThread& thread_;
  RecordSink& sink_;
  const std::string group_;
  SyslogParser parser_;
  LastError last_error_;
  const ClientSettings settings_;
  const std::vector<std::string> topics_;
  const Properties defaults_;
  std::map<Partition, PartitionState> partitions_;
  std::set<std::string> bookmark_names_;
  std::size_t bookmark_bytes_ = 0;
  Offsets delivered_;   // Since the last commit began.
  Offsets committing_;  // Waiting to be durable.
  Offsets gained_;      // The group's offsets for these are not known yet.
  std::vector<Partition> losing_;
  std::string peer_;
  Micros now_ = 0;
  std::int64_t messages_ = 0;
  bool awaits_room_ = false;
  bool awaits_seal_ = false;
  bool stopped_ = false;

  Wakeup wakeup_;
  std::unique_ptr<Consumer> consumer_;
  std::future<Offsets> group_offsets_;  // Its thread uses the consumer.
  Watch watch_;
  Timer next_read_;
  Timer release_anyway_;
  Timer join_again_;
};

}  // namespace ratchetlog::kafka
