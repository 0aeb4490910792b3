// What a mirror remembers of one log between writes, and the alarms that follow from it.
#pragma once

#include <array>

#include "daemon/mirror/mirrored_log.hpp"

namespace ratchetlog::kafka {

enum class Alarm : std::uint8_t { kFork, kGap, kQuiet, kUnwritable, kTampered };
inline constexpr std::array<std::string_view, 5> kAlarmNames{"fork", "gap", "quiet", "unwritable",
                                                             "tampered"};

struct AlarmThresholds {
  Micros grace = kMinute;
  Micros max_silence = kDay;
  bool looks_once = false;  // It cannot wait to see whether things mend.
};

// What the mirror knows of a partition. A host is never blamed for the mirror's lag or the broker's outage.
struct Coverage {
  Micros read_until = 0;       // It has read all that the partition held at this time.
  Micros reachable_since = 0;  // The broker has answered ever since.
};

struct WatchedLog {
  // Batches that could not be written, and are to be read again.
  struct Stall {
    std::string cause;
    std::map<std::int32_t, std::int64_t> offsets;
    Micros retry_at = 0;
    Micros back_off = 0;
    bool awaits_parcels = false;  // Reading has gone back; whether they can be written is not yet known.
  };

  std::string name;
  std::string mirrored;
  Micros key_placed_at = 0;
  std::map<Digest, LogKeyPtr> handed_keys;
  std::map<Digest, LogKeyPtr> named_keys;  // Those that it has lately needed; the stores have all.
  std::optional<std::map<Digest, std::int64_t>> stored_keys;  // So that junk opens no store.
  bool has_new_keys = false;                                  // Since its stores were judged.
  std::int32_t home = -1;

  std::vector<Arrival> pending;
  std::int64_t next_at_end = 0;  // The seals that its host would send next.
  std::int64_t next_in_hole = 0;
  std::optional<MirrorStatus> status;  // None until its stores were looked at.
  Micros hole_since = 0;
  std::optional<std::int64_t> latest_hole_ends;
  std::optional<RowSpan> pruned_unseen;  // As last told.
  std::optional<Stall> stall;

  std::array<std::string, kAlarmNames.size()> alarms;  // The cause of each that is raised.

  void set_status(const MirrorStatus& found, Micros now);

  // True only for the first message that brings a seal in its turn.
  bool take_turn(std::int64_t number);

  // What `alarms` should be. Without `coverage`, the log is another mirror's to watch.
  decltype(alarms) judge(const Coverage* coverage, const AlarmThresholds& thresholds) const;

 private:
  std::string why_gap(const Coverage& coverage, const AlarmThresholds& thresholds) const;
  std::string why_quiet(const Coverage& coverage, const AlarmThresholds& thresholds) const;
  bool is_raised(Alarm alarm) const { return !alarms.at(static_cast<std::size_t>(alarm)).empty(); }
};

}  // namespace ratchetlog::kafka
