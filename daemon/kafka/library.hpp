// librdkafka, loaded at its first use, so that a daemon without Kafka pays nothing for it.
#pragma once

#include <librdkafka/rdkafka.h>

// clang-format off
#define RATCHETLOG_KAFKA_CALLS(X) \
  X(assign) X(committed) X(conf_destroy) X(conf_new) X(conf_set) X(conf_set_events) \
  X(consumer_close_queue) X(consumer_closed) X(destroy_flags) X(err2str) X(error_destroy) X(error_string) \
  X(event_destroy) X(event_error) X(event_error_is_fatal) X(event_error_string) X(event_log) \
  X(event_message_next) X(event_topic_partition) X(event_topic_partition_list) X(event_type) \
  X(get_watermark_offsets) \
  X(incremental_assign) X(incremental_unassign) X(metadata) X(metadata_destroy) X(msg_partitioner_murmur2) \
  X(message_timestamp) X(new) X(offsets_for_times) X(offsets_store) X(poll_set_consumer) X(producev) \
  X(queue_destroy) X(queue_get_consumer) X(queue_get_main) X(queue_io_event_enable) X(queue_poll) \
  X(rebalance_protocol) X(seek_partitions) X(set_log_queue) X(subscribe) X(topic_destroy) X(topic_name) \
  X(topic_new) X(topic_partition_destroy) X(topic_partition_list_add) X(topic_partition_list_destroy) \
  X(topic_partition_list_new)
// clang-format on

namespace ratchetlog::kafka {

// Each member is the library's function of that name after "rd_".
struct Library {
#define RATCHETLOG_DECLARE(name) decltype(&rd_kafka_##name) kafka_##name;
  RATCHETLOG_KAFKA_CALLS(RATCHETLOG_DECLARE)
#undef RATCHETLOG_DECLARE
};

// Throws Error if the library is not installed, or is too old.
const Library& rd();

}  // namespace ratchetlog::kafka
