// Checks what a topic brings, stores what is authentic, and raises alarms. It does not talk to Kafka itself,
// and it trusts nothing but the folder of keys and its own stores.
#pragma once

#include "daemon/mirror/key_folder.hpp"
#include "daemon/mirror/reading_place.hpp"
#include "daemon/mirror/watched_log.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog::kafka {

// Why a message was not stored. None is held against the host that it names: anyone may have written it.
enum class Refusal : std::uint8_t {
  kMalformed,
  kUnknownKey,
  kForged,
  kAltered,
  kStray,
  kMisplaced,
  kDuplicate,
  kTooManyForks,
  kNewerFormat
};
inline constexpr std::array<std::string_view, 9> kRefusalNames{"malformed", "unknown-key",    "forged",
                                                               "altered",   "stray",          "misplaced",
                                                               "duplicate", "too-many-forks", "newer-format"};

class Mirror {
 public:
  using PartitionOffsets = std::map<std::int32_t, std::int64_t>;

  struct Options {
    std::filesystem::path keys;
    std::filesystem::path out;
    std::string topic;
    AlarmThresholds thresholds;
    std::size_t buffer = 64 << 20;
    std::function<void(const std::string&)> say;  // Takes each alarm and warning.
  };

  struct Counts {
    std::int64_t seals = 0;
    std::int64_t records = 0;
    std::int64_t discontinuities = 0;
    std::array<std::int64_t, kRefusalNames.size()> refused{};
  };

  // Throws Error if a folder cannot be used.
  Mirror(Options options, const sign::Registry& registry, const Clock& clock);

  // Says which partition each message key goes to. Call it before the first gain(), and when that changes.
  void set_homes(std::function<std::int32_t(std::string_view)> home_of);

  // Returns where to start reading; nothing for the beginning.
  std::optional<std::int64_t> gain(std::int32_t partition);

  // Whatever was not flushed is left to the next reader.
  void lose(std::int32_t partition);

  // No message can make it throw.
  void take(std::int32_t partition, std::int64_t offset, Bytes message);
  void reach_end(std::int32_t partition, std::int64_t offset);

  bool is_full() const { return pending_bytes_ >= options_.buffer; }

  // Writes what it has taken. Returns the places that have moved.
  PartitionOffsets flush();

  // The broker's ends of partitions, as asked for at that time; nothing if it did not answer.
  void note_ends(const std::optional<PartitionOffsets>& ends, Micros asked_at);

  // Right after a flush: reads the keys again, and judges each log. Returns where reading must go back to.
  PartitionOffsets review();

  // The earliest of the partitions' Coverage::read_until, if it has any.
  std::optional<Micros> read_until() const;

  const std::map<Digest, WatchedLog>& logs() const { return logs_; }
  bool watches(const WatchedLog& log) const { return shares_.contains(log.home); }
  const Counts& counts() const { return counts_; }

 private:
  // A host that died in the middle of a parcel must not hold a partition's place for good.
  static constexpr Micros kLongestAssembly = kHour;

  struct Share {
    ReadingPlace place;  // Its offset is after the last message taken.
    ReadingPlace saved;
    Coverage coverage;
    std::optional<std::pair<std::int64_t, Micros>> awaited_end;
    bool is_reachable = false;

    // Where each unknown log and key was first seen. None if there are too many, or some from an earlier run.
    std::optional<std::map<std::pair<Digest, Digest>, std::int64_t>> unknown_keys;
  };

  // mirror_intake.cpp
  void refuse_unreadable(Bytes message);
  void take_seal(Arrival arrival, const Piece& piece);
  LogKeyPtr key_of(WatchedLog& log, const Seal& seal);
  void take_parcel(Arrival arrival, Bytes contents);
  void refuse(Refusal why) { ++counts_.refused.at(static_cast<std::size_t>(why)); }

  // mirror_writing.cpp
  void write(const std::vector<WatchedLog*>& logs);
  void count(WatchedLog& log, const Arrival& arrival, MirroredLog::Outcome outcome);
  void stall(WatchedLog& log, std::string cause);

  void read_keys();
  void go_back_for_new_keys(PartitionOffsets& rewinds);
  void go_back_for_stall(WatchedLog& log, PartitionOffsets& rewinds);
  void announce(WatchedLog& log);
  std::filesystem::path place_file(std::int32_t partition) const;

  Options options_;
  const sign::Registry& registry_;
  const Clock& clock_;
  KeyFolder key_folder_;
  std::function<std::int32_t(std::string_view)> home_of_;
  std::map<Digest, WatchedLog> logs_;
  std::map<std::int32_t, Digest> keys_by_home_;
  std::map<std::int32_t, Share> shares_;
  Assembler assembler_;
  std::size_t pending_bytes_ = 0;
  Counts counts_;
  Micros unknown_keys_quiet_until_ = 0;
  Micros newer_quiet_until_ = 0;
};

}  // namespace ratchetlog::kafka
