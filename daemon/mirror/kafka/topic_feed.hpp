// Feeds a mirror from the partitions of one Kafka topic. It puts pieces together, remembers how far each
// partition is safely stored, and says where to read again for a key that came late or a store that failed.
// It makes no call to Kafka: command.cpp connects it to a consumer.
//
// Each log has a home: the partition that its host writes to. A mirror watches the logs whose home it reads.
#pragma once

#include "daemon/mirror/kafka/assembler.hpp"
#include "daemon/mirror/kafka/partition_progress.hpp"
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::kafka {

class TopicFeed final : private mirror::Feed {
 public:
  using PartitionOffsets = std::map<std::int32_t, std::int64_t>;

  // Throws Error if a folder cannot be used.
  TopicFeed(const std::string& topic, mirror::Mirror::Options options, const sign::Registry& registry,
            const Clock& clock);

  // Says which partition each message key goes to. Call it before the first gain(), and when that changes.
  void set_homes(std::function<std::int32_t(std::string_view)> partition_of);

  // Returns where to start reading; nothing for the beginning.
  std::optional<std::int64_t> gain(std::int32_t partition);

  // Whatever was not flushed is left to the next reader.
  void lose(std::int32_t partition);

  // No message can make it throw.
  void take(std::int32_t partition, std::int64_t offset, Bytes message);
  void reach_end(std::int32_t partition, std::int64_t offset);

  // Writes what it has taken. Returns the saved offsets that have moved.
  PartitionOffsets flush();

  // The broker's ends of partitions, as asked for at that time; nothing if it did not answer.
  void note_ends(const std::optional<PartitionOffsets>& ends, Micros asked_at);

  // Right after a flush: has the mirror review its keys and logs. Returns where reading must go back to.
  PartitionOffsets review();

  // After a review. It returns at once, unless it is the last.
  void pack_and_expire(bool is_last) { is_last ? mirror_.finish_packing() : mirror_.pack_and_expire(); }

  // The earliest of the partitions' Coverage::read_until, if it has any.
  std::optional<Micros> read_until() const;

  // In Prometheus's text format.
  std::string metrics(bool broker_answers) const;

  const mirror::Mirror& core() const { return mirror_; }

 private:
  struct OwnedPartition {
    PartitionProgress progress;  // Its offset is after the last message taken.
    PartitionProgress saved;
    mirror::Coverage coverage;
    std::optional<std::pair<std::int64_t, Micros>> awaited_end;  // An end offset, and when it was the end.
    bool is_reachable = false;

    // Where each unknown log and key was first seen. None if there are too many, or some from an earlier run.
    std::optional<std::map<std::pair<Digest, Digest>, std::int64_t>> unknown_keys;
  };

  std::optional<mirror::Coverage> coverage_of(const Digest& log) const override;
  void note_unwritten(const Digest& log, const mirror::Arrival& arrival) override;
  bool has_unwritten(const Digest& log) const override { return unwritten_.contains(log); }
  void bring_again(const Digest& log) override;

  void find_homes();
  std::int32_t home_of(const Digest& log) const;
  void refuse_unreadable(Bytes message);
  void take_seal(MessagePosition position, const wire::Piece& piece);
  void note_unknown_key(MessagePosition position, const Seal& seal);
  void rewind_for_new_keys(std::int32_t partition, OwnedPartition& owned);
  std::optional<std::int64_t> first_unfinished(std::int32_t partition) const;

  const Clock& clock_;
  mirror::Mirror mirror_;
  const std::filesystem::path progress_folder_;
  std::function<std::int32_t(std::string_view)> partition_of_;
  std::map<Digest, std::int32_t> homes_;
  std::map<std::int32_t, Digest> keys_by_home_;
  std::map<std::int32_t, OwnedPartition> owned_;
  std::map<Digest, PartitionOffsets> unwritten_;  // By log, its first dropped parcel in each partition.
  PartitionOffsets rewinds_;                      // Gathered during a review.
  Assembler assembler_;
  Micros newer_format_quiet_until_ = 0;
};

}  // namespace ratchetlog::kafka
