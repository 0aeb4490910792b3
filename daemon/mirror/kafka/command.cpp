#include "daemon/mirror/kafka/command.hpp"

#include "daemon/kafka/consumer.hpp"
#include "daemon/mirror/kafka/topic_feed.hpp"
#include "daemon/net/event_loop.hpp"
#include "daemon/net/signals.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog::kafka {
namespace {

constexpr Micros kBrokerTimeout = 5 * kSecond;

// For --once. Joining can take a session's time-out, if a member has died.
constexpr Micros kTimeoutToReach = 30 * kSecond;
constexpr Micros kTimeoutToJoin = 3 * kMinute;

using mirror::typed;
using mirror::warn_on_stderr;

KafkaAccess access_of(const MirrorArguments& arguments) {
  KafkaAccess access;
  access.read_brokers(typed("--brokers", arguments.brokers));
  access.read_properties(typed("--property", arguments.properties));
  access.read_secret_files(typed("--secret-file", arguments.secret_files));
  return access;
}

class MirrorRun : private Consumer::Reader {
 public:
  MirrorRun(const MirrorArguments& arguments, std::string metrics_file,
            const mirror::Mirror::Options& options, const sign::Registry& registry)
      : arguments_(arguments),
        metrics_file_(std::move(metrics_file)),
        flush_interval_(typed("--flush", arguments.flush).duration(10 * kMillisecond, kMinute)),
        review_interval_(
            arguments.once ? 0 : std::clamp(options.thresholds.grace / 4, 100 * kMillisecond, 5 * kSecond)),
        settings_(access_of(arguments)),
        feed_(read_kafka_topic(typed("--topic", arguments.topic)), options, registry, clock_),
        // Someone's open transaction must not hold back the hosts' messages, which are in none.
        consumer_(settings_, read_kafka_group(typed("--group", arguments.group)), {arguments.topic},
                  {{"isolation.level", "read_uncommitted"}}, *this) {
    if (!metrics_file_.empty()) write_note(metrics_file_, feed_.metrics(false));
  }

  void run() {
    while (signals_.take() == 0 && !has_finished_) {
      const Micros flush_at = clock_.since_boot() + flush_interval_;
      bool is_idle = false;
      while (!feed_.core().is_full() && clock_.since_boot() < flush_at && !(is_idle && arguments_.once)) {
        is_idle = !consumer_.poll(std::min(flush_interval_, 100 * kMillisecond));
        if (is_idle && signals_.take() != 0) return finish();
      }
      if (clock_.since_boot() >= review_at_) {
        review();
      } else {
        flush();
      }
    }
    finish();
  }

 private:
  std::int64_t gain(const Partition& partition) override {
    // The partitions may have grown in number, which is one cause of a rebalance.
    if (!std::exchange(has_counted_, true)) count_partitions();
    set_partition_count(std::max(partition_count_, partition.number + 1));
    owned_[partition] = 0;
    return feed_.gain(partition.number).value_or(RD_KAFKA_OFFSET_BEGINNING);
  }

  void lose(const std::vector<Partition>& partitions) override {
    flush();
    for (const Partition& partition : partitions) {
      feed_.lose(partition.number);
      owned_.erase(partition);
    }
    has_counted_ = false;
    consumer_.release();
  }

  void take(const Message& message) override {
    feed_.take(message.partition.number, message.offset, bytes_of(message.value));
  }

  void reach_end(const Partition& partition, std::int64_t offset) override {
    feed_.reach_end(partition.number, offset);
  }

  void on_error(const ClientError& problem) override {
    if (problem.fatal) throw Error("Kafka: {}", problem.text);
    last_error_text_ = problem.text;
    if (!problem.skipped_messages && clock_.since_boot() < quiet_until_) return;
    quiet_until_ = clock_.since_boot() + kMinute;
    warn_on_stderr("Kafka: " + problem.text);
  }

  bool count_partitions() {
    const std::optional<std::int32_t> count = consumer_.count_partitions(arguments_.topic, kBrokerTimeout);
    if (count) set_partition_count(*count);
    return count.has_value();
  }

  void set_partition_count(std::int32_t count) {
    if (std::exchange(partition_count_, count) == count) return;
    feed_.set_homes([count](std::string_view key) {
      return rd().kafka_msg_partitioner_murmur2(nullptr, key.data(), key.size(), count, nullptr, nullptr);
    });
  }

  // The group's offsets are only for those who watch its lag.
  void flush() {
    Offsets offsets;
    for (const auto& [partition, offset] : feed_.flush()) offsets[{arguments_.topic, partition}] = offset;
    consumer_.commit(offsets);
  }

  bool ask_for_ends() {
    const Micros asked_at = clock_.wall();
    std::optional<TopicFeed::PartitionOffsets> ends;
    if (const auto found = count_partitions() ? consumer_.ends(owned_, kBrokerTimeout) : std::nullopt) {
      ends.emplace();
      for (const auto& [partition, offset] : *found) ends->emplace(partition.number, offset);
    }
    feed_.note_ends(ends, asked_at);
    return ends.has_value();
  }

  void review() {
    const bool broker_answers = ask_for_ends();
    flush();
    review_at_ = clock_.since_boot() + review_interval_;
    if (arguments_.once && !is_at_end(broker_answers)) return;

    const TopicFeed::PartitionOffsets rewinds = feed_.review();
    for (const auto& [partition, offset] : rewinds) consumer_.seek({arguments_.topic, partition}, offset);
    if (!rewinds.empty()) began_at_ = clock_.wall();
    has_finished_ = arguments_.once && rewinds.empty();
    feed_.pack_and_expire(has_finished_);
    try {
      if (!metrics_file_.empty()) write_note(metrics_file_, feed_.metrics(broker_answers));
    } catch (const Error& error) {
      on_error({error.what()});
    }
  }

  bool is_at_end(bool broker_answers) {
    if (broker_answers && consumer_.has_joined()) {
      last_able_at_ = clock_.since_boot();
      return feed_.read_until().value_or(began_at_) >= began_at_;
    }
    if (clock_.since_boot() < last_able_at_ + (broker_answers ? kTimeoutToJoin : kTimeoutToReach))
      return false;
    throw Error("cannot read topic {}: {}", arguments_.topic, last_error_text_);
  }

  void finish() {
    flush();
    consumer_.close(2 * kSecond);
    const auto has_alarm = [](const auto& entry) {
      return !std::ranges::all_of(entry.second.alarms, &std::string::empty);
    };
    const auto alarmed = std::ranges::count_if(feed_.core().logs(), has_alarm);
    if (arguments_.once && !has_finished_) throw Error("interrupted before the topic's end");
    if (arguments_.once && alarmed > 0)
      throw Error("{} of {} logs have an alarm", alarmed, feed_.core().logs().size());
  }

  Signals signals_{SIGTERM, SIGINT};
  Clock clock_;
  const MirrorArguments& arguments_;
  const std::string metrics_file_;
  const Micros flush_interval_;
  const Micros review_interval_;
  ClientSettings settings_;
  TopicFeed feed_;
  Consumer consumer_;
  Offsets owned_;
  std::int32_t partition_count_ = 0;
  bool has_counted_ = false;
  bool has_finished_ = false;
  Micros began_at_ = clock_.wall();
  Micros last_able_at_ = clock_.since_boot();
  Micros review_at_ = 0;
  Micros quiet_until_ = 0;
  std::string last_error_text_ = "the broker does not answer";
};

}  // namespace

void run_mirror(const mirror::Arguments& common, const MirrorArguments& arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const sign::Registry registry = common.registry();
  mirror::Mirror::Options options = common.options();
  options.thresholds.looks_once = arguments.once;
  MirrorRun(arguments, common.metrics_file, options, registry).run();
}

}  // namespace ratchetlog::kafka
