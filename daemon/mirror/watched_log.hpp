// What a mirror keeps in memory about one log, and the rules that turn that into alarms.
#pragma once

#include <array>

#include "daemon/mirror/mirrored_log.hpp"

namespace ratchetlog::mirror {

enum class Alarm : std::uint8_t { kFork, kGap, kQuiet, kUnwritable, kTampered };
inline constexpr std::array<std::string_view, 5> kAlarmNames{"fork", "gap", "quiet", "unwritable",
                                                             "tampered"};

struct AlarmThresholds {
  Micros grace = kMinute;
  Micros max_silence = kDay;
  bool looks_once = false;  // It cannot wait to see whether things mend.
};

// How much of a host's output a feed has received. A host is never blamed for the mirror's lag, or for an
// outage of the feed.
struct Coverage {
  Micros read_until = 0;       // All that was sent before this time has been received.
  Micros reachable_since = 0;  // The feed has worked without a break since this time.
};

struct WatchedLog {
  // The log's stores cannot be written just now.
  struct Stall {
    std::string cause;
    Micros retry_at = 0;
    Micros back_off = 0;
    bool awaits_parcels = false;  // The feed is bringing parcels again, which may fail again.
  };

  // Opening, closing and checking a store each cost far more than adding a seal.
  struct OpenStores {
    std::unique_ptr<MirroredLog> stores;
    Micros since = 0;
    std::int64_t unchecked_records = 0;
    std::optional<Micros>
        uncommitted_since;  // If set, their transaction has the log's entries in the journal.
  };

  // Times are since boot.
  struct Packing {
    bool is_running = false;  // The packing thread needs the lock, so the stores must not stay open.
    Micros began_at = 0;
    Micros due_at = 0;
    std::optional<Micros> waiting_since;  // For a reader to finish.
    std::string failure;
  };

  Digest identity{};
  std::string name;
  std::string file_stem;
  Micros key_placed_at = 0;
  std::map<Digest, LogKeyPtr> trusted_keys;
  std::map<Digest, LogKeyPtr> successor_keys;  // A cache of the keys that stored seals have named.
  std::optional<std::map<Digest, std::int64_t>> stored_keys;  // So that junk opens no store.
  bool has_new_keys = false;                                  // Since its stores were judged.

  // They are locked while they are open, so reach them through open_stores(), or reset this first.
  std::optional<OpenStores> open;
  bool is_unchecked = false;  // Its stores have changed since the verdict in `status`.

  std::vector<Arrival> pending;
  std::vector<Amendment> amendments;
  std::int64_t next_at_end = 0;  // The seals that its host would send next.
  std::int64_t next_in_hole = 0;
  std::optional<MirrorStatus> status;  // None until its stores were looked at.
  Micros hole_since = 0;
  std::optional<std::int64_t> latest_hole_ends;
  std::optional<RowSpan> pruned_unseen;  // As last told.
  bool has_warned_of_packed_hole = false;
  std::optional<Stall> stall;
  Packing packing;

  std::array<std::string, kAlarmNames.size()> alarms;  // The cause of each that is raised.

  // The keys of the folder, which alone say who may redact.
  KeySuccession succession(const sign::Registry& registry) const;
  // One of them that pins the officer who signed the order, or null.
  const PublicKeyFile* key_pinning(const Redaction& order) const;

  // Throws Error.
  MirroredLog& open_stores(const std::filesystem::path& out, Micros since_boot);

  bool is_uncommitted() const { return open && open->uncommitted_since; }

  void set_status(const MirrorStatus& found, Micros now);

  // True only for the first message that brings a seal in its turn.
  bool take_turn(std::int64_t number);

  // What `alarms` should be. Without `coverage`, the log is another mirror's to watch.
  decltype(alarms) judge(const std::optional<Coverage>& coverage, const AlarmThresholds& thresholds) const;

 private:
  std::string why_gap(const Coverage& coverage, const AlarmThresholds& thresholds) const;
  std::string why_quiet(const Coverage& coverage, const AlarmThresholds& thresholds) const;
  bool is_raised(Alarm alarm) const { return !alarms.at(static_cast<std::size_t>(alarm)).empty(); }
};

}  // namespace ratchetlog::mirror
