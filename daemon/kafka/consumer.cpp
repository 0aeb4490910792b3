#include "daemon/kafka/consumer.hpp"

#include "schema/base/clock.hpp"

namespace ratchetlog::kafka {
namespace {

struct DestroyList {
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd().kafka_topic_partition_list_destroy(list);
  }
};
using List = std::unique_ptr<rd_kafka_topic_partition_list_t, DestroyList>;

List list_of(const Offsets& offsets) {
  List list(rd().kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets)
    rd().kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)->offset =
        offset;
  return list;
}

std::span<const rd_kafka_topic_partition_t> items_of(const rd_kafka_topic_partition_list_t* list) {
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

int milliseconds(Micros time) { return static_cast<int>(time / kMillisecond); }

ClientSettings::Conf consumer_conf(const ClientSettings& settings, const std::string& group,
                                   Properties defaults) {
  defaults.insert({{"auto.offset.reset", "earliest"},
                   {"auto.commit.interval.ms", "1000"},
                   {"fetch.queue.backoff.ms", "10"},
                   {"queued.max.messages.kbytes", "32768"},
                   {"queued.min.messages", "250000"},
                   {"topic.metadata.refresh.interval.ms", "30000"}});
  return settings.conf(defaults, {{"group.id", group},
                                  {"enable.auto.commit", "true"},
                                  {"enable.auto.offset.store", "false"},
                                  {"enable.partition.eof", "true"}});
}

}  // namespace

Consumer::Consumer(const ClientSettings& settings, const std::string& group,
                   const std::vector<std::string>& topics, Properties defaults, Reader& reader)
    : client_(RD_KAFKA_CONSUMER, settings, consumer_conf(settings, group, std::move(defaults))),
      reader_(reader) {
  Offsets wanted;
  for (const std::string& topic : topics) wanted[{topic, RD_KAFKA_PARTITION_UA}] = RD_KAFKA_OFFSET_INVALID;
  if (const auto error = rd().kafka_subscribe(client_.get(), list_of(wanted).get()))
    throw Error("Kafka: cannot subscribe: {}", rd().kafka_err2str(error));
}

bool Consumer::poll(Micros timeout) {
  const Client::Event event = client_.poll(timeout);
  if (!event) return false;
  const rd_kafka_event_type_t type = rd().kafka_event_type(event.get());
  if (type == RD_KAFKA_EVENT_REBALANCE) {
    rebalance(event);
  } else if (closing_) {
    return true;
  } else if (type == RD_KAFKA_EVENT_FETCH) {
    const rd_kafka_message_t* message = rd().kafka_event_message_next(event.get());
    current_.topic = rd().kafka_topic_name(message->rkt);
    current_.number = message->partition;
    reader_.take({current_,
                  message->offset,
                  rd().kafka_message_timestamp(message, nullptr),
                  {static_cast<const char*>(message->payload), message->len}});
  } else if (rd().kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    rd_kafka_topic_partition_t* end = rd().kafka_event_topic_partition(event.get());
    if (end == nullptr) return true;
    const Partition partition{end->topic, end->partition};
    const std::int64_t offset = end->offset;
    rd().kafka_topic_partition_destroy(end);
    reader_.reach_end(partition, offset);
  } else if (const auto problem = client_.error_in(event)) {
    reader_.on_error(*problem);
  }
  return true;
}

void Consumer::rebalance(const Client::Event& event) {
  release();
  const bool gained = rd().kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  Offsets offsets;
  std::vector<Partition> partitions;
  for (const auto& item : items_of(rd().kafka_event_topic_partition_list(event.get()))) {
    const Partition& partition = partitions.emplace_back(Partition{item.topic, item.partition});
    offsets[partition] = gained && !closing_ ? reader_.gain(partition) : RD_KAFKA_OFFSET_STORED;
  }
  has_joined_ = gained;
  if (gained || closing_) return assign(offsets, gained);
  losing_ = std::move(offsets);
  reader_.lose(partitions);
}

void Consumer::assign(const Offsets& partitions, bool gained) {
  const List list = list_of(partitions);
  const char* protocol = rd().kafka_rebalance_protocol(client_.get());
  if (protocol == nullptr || std::string_view(protocol) != "COOPERATIVE") {
    rd().kafka_assign(client_.get(), gained ? list.get() : nullptr);
    return;
  }
  const auto change = gained ? rd().kafka_incremental_assign : rd().kafka_incremental_unassign;
  if (rd_kafka_error_t* error = change(client_.get(), list.get())) {
    if (!closing_) reader_.on_error({rd().kafka_error_string(error)});
    rd().kafka_error_destroy(error);
  }
}

void Consumer::release() {
  if (const auto lost = std::exchange(losing_, std::nullopt)) assign(*lost, false);
}

// It fails only for a partition that has gone to another member, who then reads those messages again.
void Consumer::commit(const Offsets& offsets) {
  if (!offsets.empty()) rd().kafka_offsets_store(client_.get(), list_of(offsets).get());
}

// Only the library's own thread has to answer. What it had fetched from the old place is dropped.
void Consumer::seek(const Partition& partition, std::int64_t offset) {
  const List list = list_of({{partition, offset}});
  if (rd_kafka_error_t* error =
          rd().kafka_seek_partitions(client_.get(), list.get(), milliseconds(kMinute))) {
    reader_.on_error({rd().kafka_error_string(error)});
    rd().kafka_error_destroy(error);
  }
}

std::optional<std::int32_t> Consumer::count_partitions(const std::string& topic, Micros timeout) {
  rd_kafka_topic_t* handle = rd().kafka_topic_new(client_.get(), topic.c_str(), nullptr);
  if (handle == nullptr) return std::nullopt;
  const rd_kafka_metadata_t* metadata = nullptr;
  const auto error = rd().kafka_metadata(client_.get(), 0, handle, &metadata, milliseconds(timeout));
  rd().kafka_topic_destroy(handle);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;
  const std::int32_t count = metadata->topic_cnt == 1 ? metadata->topics->partition_cnt : 0;
  rd().kafka_metadata_destroy(metadata);
  return count > 0 ? std::optional(count) : std::nullopt;
}

std::optional<Offsets> Consumer::ends(Offsets partitions, Micros timeout) {
  if (partitions.empty()) return partitions;
  for (auto& [partition, offset] : partitions) offset = RD_KAFKA_OFFSET_END;
  const List list = list_of(partitions);
  if (rd().kafka_offsets_for_times(client_.get(), list.get(), milliseconds(timeout))) return std::nullopt;
  for (const auto& item : items_of(list.get())) {
    if (item.err != RD_KAFKA_RESP_ERR_NO_ERROR || item.offset < 0) return std::nullopt;
    partitions[{item.topic, item.partition}] = item.offset;
  }
  return partitions;
}

Offsets Consumer::committed(const Offsets& partitions, Micros timeout) const {
  const List list = list_of(partitions);
  auto error = rd().kafka_committed(client_.get(), list.get(), milliseconds(timeout));
  Offsets offsets;
  for (const auto& item : items_of(list.get())) {
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = item.err;
    if (item.offset >= 0) offsets[{item.topic, item.partition}] = item.offset;
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw Error("cannot learn the group's offsets: {}", rd().kafka_err2str(error));
  return offsets;
}

std::optional<std::int64_t> Consumer::oldest_offset(const Partition& partition) const {
  std::int64_t oldest = -1;
  std::int64_t end = -1;
  rd().kafka_get_watermark_offsets(client_.get(), partition.topic.c_str(), partition.number, &oldest, &end);
  return oldest >= 0 ? std::optional(oldest) : std::nullopt;
}

void Consumer::close(Micros timeout) {
  closing_ = true;
  release();
  if (rd_kafka_error_t* error = rd().kafka_consumer_close_queue(client_.get(), client_.queue()))
    return rd().kafka_error_destroy(error);
  const Micros deadline = Clock().since_boot() + timeout;
  while (rd().kafka_consumer_closed(client_.get()) == 0 && Clock().since_boot() < deadline)
    poll(10 * kMillisecond);
}

}  // namespace ratchetlog::kafka
