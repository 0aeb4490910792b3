#include "daemon/input/kafka/topic_input.hpp"

#include <chrono>

namespace ratchetlog::kafka {
namespace {

// Then the daemon's other inputs get their turn.
constexpr int kEventsPerTurn = 1024;

// A member that does not poll is put out of its group, even if there is nothing to read.
constexpr Micros kIdlePoll = 2 * kSecond;

constexpr Micros kLongestLookup = 5 * kSecond;
constexpr Micros kLookupPoll = 10 * kMillisecond;
constexpr Micros kLongestHandover = 10 * kSecond;
constexpr Micros kPauseBeforeJoiningAgain = 3 * kSecond;

// Seals repeat all bookmarks, in extensions of limited size.
constexpr std::size_t kMaxBookmarkBytes = 512 << 10;
constexpr std::size_t kBookmarkOverhead = 64;

Properties input_defaults(const Sealer& sealer) {
  // As a static member, a daemon that restarts gets its own partitions back, where its bookmarks apply.
  // One that cannot seal, as on a full disk, stops polling and so hands them to the others.
  return {{"group.instance.id", fmt::format("ratchetlog-{:.32}", to_hex(sealer.signer().public_key().log()))},
          {"max.poll.interval.ms", "60000"}};
}

}  // namespace

TopicInput::TopicInput(const KafkaInputNeeds& needs, const Sealer& sealer)
    : max_message_(needs.max_message),
      thread_(needs.thread),
      sink_(needs.sink),
      group_(needs.config.input_group),
      parser_(TimeZone::named(needs.config.input_zone)),
      last_error_({"kafka", "Kafka", "input", "kafka-error"}, needs.clock,
                  [this](Event event) { thread_.note(std::move(event)); }),
      settings_(needs.config.access),
      topics_(needs.config.input_topics),
      defaults_(input_defaults(sealer)),
      watch_(needs.loop, wakeup_.descriptor(), [this] { read(); }),
      next_read_(needs.loop, [this] { read(); }),
      release_anyway_(needs.loop, [this] { release(); }),
      join_again_(needs.loop, [this] { join_again(); }) {
  for (const auto& [name, place] : sealer.head().bookmarks) {
    bookmark_names_.insert(name);
    bookmark_bytes_ += name.size() + kBookmarkOverhead;
  }
  join();
}

// The bookmarks keep a new consumer from repeating what the one before it delivered.
void TopicInput::join() {
  group_offsets_ = {};
  gained_.clear();
  consumer_ = std::make_unique<Consumer>(settings_, group_, topics_, defaults_, static_cast<Reader&>(*this));
  partitions_.clear();
  losing_.clear();
  delivered_.clear();
  committing_.clear();
  consumer_->notify_at_events(wakeup_);
}

// The library gives a consumer up for good when it is fenced, which a broker's crash can cause.
void TopicInput::join_again() {
  try {
    if (!stopped_) join();
  } catch (const Error& error) {
    on_error({.text = error.what(), .fatal = true});
  }
}

void TopicInput::read() {
  wakeup_.clear();
  if (stopped_ || awaits_room_) return;
  now_ = sink_.now();
  int events = 0;
  while (events < kEventsPerTurn && sink_.has_room() && knows_group_offsets() && consumer_->poll(0)) ++events;
  commit_when_durable();

  if (events == kEventsPerTurn) wakeup_.notify();
  if (sink_.has_room()) return next_read_.start(gained_.empty() ? kIdlePoll : kLookupPoll);
  awaits_room_ = true;
  sink_.when_room([this] {
    awaits_room_ = false;
    wakeup_.notify();
  });
}

// Nothing is read meanwhile: only those offsets tell what another member has read from what nobody has.
bool TopicInput::knows_group_offsets() {
  if (gained_.empty()) return true;
  try {
    if (!group_offsets_.valid())
      group_offsets_ =
          std::async(std::launch::async, &Consumer::committed, consumer_.get(), gained_, kLongestLookup);
    if (group_offsets_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    const Offsets committed = group_offsets_.get();
    for (const auto& [partition, unused] : gained_) {
      PartitionState& state = partitions_.at(partition);
      const auto found = committed.find(partition);
      state.gaps = GapCheck(state.overlap.awaited(),
                            found != committed.end() ? std::optional(found->second) : std::nullopt);
    }
  } catch (const std::exception& error) {
    for (const auto& [partition, unused] : gained_) partitions_.erase(partition);
    on_error({.text = error.what(), .fatal = true});
  }
  gained_.clear();
  return true;
}

std::int64_t TopicInput::gain(const Partition& partition) {
  std::string name = fmt::format("kafka {} {} {}", partition.topic, partition.number, group_);
  if (!bookmark_names_.contains(name) && bookmark_bytes_ > kMaxBookmarkBytes) {
    last_error_.note(
        "this log has read too many partitions to bookmark more, so a crash may seal some twice");
    name.clear();
  } else if (bookmark_names_.insert(name).second) {
    bookmark_bytes_ += name.size() + kBookmarkOverhead;
  }
  partitions_[partition] = {name, Overlap(sink_.bookmark(name).value_or(""))};
  gained_[partition] = RD_KAFKA_OFFSET_INVALID;
  return RD_KAFKA_OFFSET_STORED;
}

// The next reader repeats nothing if the group waits for our seal.
void TopicInput::lose(const std::vector<Partition>& partitions) {
  for (const Partition& partition : partitions) partitions_.erase(partition);
  losing_ = partitions;
  release_anyway_.start(kLongestHandover);
  sink_.hurry();
  commit_when_durable();
}

void TopicInput::release() {
  release_anyway_.stop();
  for (const Partition& partition : std::exchange(losing_, {})) {
    delivered_.erase(partition);
    committing_.erase(partition);
  }
  consumer_->release();
}

void TopicInput::take(const Message& message) {
  const auto found = partitions_.find(message.partition);
  if (found == partitions_.end()) return;
  PartitionState& state = found->second;
  report_gap(message.partition, state, message.offset);
  switch (state.overlap.at_message(message.offset, message.timestamp, message.value.size())) {
    case Overlap::Step::kSkip: return state.gaps.skip(message.offset);
    case Overlap::Step::kGoBack: return go_back(message.partition, state);
    case Overlap::Step::kSeal:
      if (state.gaps.is_behind(message.offset)) {
        start_over(message.partition, state, message.offset);
        report_gap(message.partition, state, message.offset);
      }
      deliver(message, state);
      break;
    case Overlap::Step::kSkipLast: break;
  }
  state.gaps.advance_to(message.offset + 1);
  delivered_[message.partition] = message.offset + 1;
}

void TopicInput::deliver(const Message& message, const PartitionState& state) {
  peer_ = fmt::format("topic={} partition={} offset={}", message.partition.topic, message.partition.number,
                      message.offset);
  Record record{.received_at = now_,
                .transport = Transport::kKafka,
                .peer = peer_,
                .raw = message.value.substr(0, max_message_)};
  if (record.raw.size() < message.value.size()) record.full_length = message.value.size();
  parser_.parse(record);
  if (!state.bookmark_name.empty())
    sink_.set_bookmark(state.bookmark_name,
                       bookmark_of(message.offset, message.timestamp, message.value.size()));
  sink_.deliver(record);
  ++messages_;
}

// The group's offset goes on to the end, past a gap or a transaction's marker, so that neither is reported
// later.
void TopicInput::reach_end(const Partition& partition, std::int64_t offset) {
  const auto found = partitions_.find(partition);
  if (found == partitions_.end()) return;
  PartitionState& state = found->second;
  const bool has_moved = !state.gaps.is_next(offset);
  report_gap(partition, state, offset);
  if (state.overlap.at_end()) return go_back(partition, state);
  if (state.gaps.is_behind(offset)) {
    start_over(partition, state, offset);
    report_gap(partition, state, offset);
  }
  state.gaps.advance_to(offset);
  if (has_moved) commit_after_events(partition, offset);
}

void TopicInput::report_gap(const Partition& partition, PartitionState& state, std::int64_t offset) {
  const auto gap =
      state.gaps.gap_before(offset, [&] { return consumer_->oldest_offset(partition).value_or(offset); });
  if (!gap) return;
  const auto count = static_cast<std::uint64_t>(offset - gap->first);
  sink_.report(
      "kafka-gap",
      fmt::format(
          "topic {} partition {}: up to {} messages went unread, starting at offset {}; reading "
          "from offset {}{}",
          partition.topic, partition.number, count, gap->first, offset,
          gap->may_be_read ? "; the group's offset is gone, so another member may have sealed them" : ""));
  sink_.count_dropped("gone from Kafka unread", count);
  state.overlap = Overlap();
}

void TopicInput::start_over(const Partition& partition, PartitionState& state, std::int64_t offset) {
  sink_.report(
      "kafka-rewound",
      fmt::format("topic {} partition {} lacks the message that was last sealed from it; reading from "
                  "offset {}",
                  partition.topic, partition.number, offset));
  state.gaps.start_over(offset);
}

void TopicInput::go_back(const Partition& partition, PartitionState& state) {
  const std::int64_t offset = state.overlap.first_skipped();
  start_over(partition, state, offset);
  consumer_->seek(partition, offset);
}

// Otherwise a crash could leave the group past a gap that no log tells of.
void TopicInput::commit_after_events(const Partition& partition, std::int64_t offset) {
  const auto seal_events = [](Pacer& pacer) { pacer.do_what_is_due(); };
  const auto commit = [this, partition, offset](const TaskResult<>& sealed) {
    const auto found = partitions_.find(partition);
    if (!sealed.ok() || found == partitions_.end() || !found->second.gaps.is_next(offset)) return;
    delivered_[partition] = offset;
    commit_when_durable();
  };
  thread_.run_task(seal_events, commit);
}

void TopicInput::on_error(const ClientError& problem) {
  // The offsets show that too, whatever the library's log_level.
  if (problem.skipped_messages) return;
  last_error_.note(problem.text + (problem.fatal ? "; joining the group again" : ""));
  if (problem.fatal && !join_again_.running()) join_again_.start(kPauseBeforeJoiningAgain);
}

void TopicInput::commit_when_durable() {
  if (awaits_seal_) return;
  if (std::ranges::none_of(losing_, [&](const Partition& each) { return delivered_.contains(each); }))
    release();
  if (delivered_.empty()) return;
  awaits_seal_ = true;
  committing_ = std::exchange(delivered_, {});
  sink_.when_durable([this] {
    awaits_seal_ = false;
    consumer_->commit(std::exchange(committing_, {}));
    if (!losing_.empty()) sink_.hurry();
    commit_when_durable();
  });
}

void TopicInput::describe(std::vector<StatusField>& fields) const {
  fields.push_back({"kafka_input_partitions", "Kafka input", std::ssize(partitions_),
                    fmt::format("{} partitions in group {}, {} messages since start", partitions_.size(),
                                group_, messages_)});
  fields.push_back({"kafka_input_messages_total", "Messages read from Kafka", messages_});
  last_error_.describe(fields);
}

void TopicInput::stop() { stopped_ = true; }

// What a full disk kept from being sealed stays in Kafka, so only the log's own bookmarks say what to commit.
void TopicInput::finish(Sealer& sealer) {
  delivered_.merge(committing_);
  const Bookmarks& sealed = sealer.head().bookmarks;
  std::erase_if(delivered_, [&](const auto& entry) {
    const auto state = partitions_.find(entry.first);
    if (state == partitions_.end() || state->second.bookmark_name.empty()) return true;
    const std::string& name = state->second.bookmark_name;
    const auto bookmark = sealed.find(name);
    return sink_.bookmark(name) !=
           (bookmark != sealed.end() ? std::optional(bookmark->second) : std::nullopt);
  });
  consumer_->commit(delivered_);
  consumer_->close(2 * kSecond);
}

std::unique_ptr<Subsystem> make_input(const KafkaInputNeeds& needs, const Sealer& sealer) {
  return needs.config.input_topics.empty() ? nullptr : std::make_unique<TopicInput>(needs, sealer);
}

}  // namespace ratchetlog::kafka
