// Decides which records are old enough, archives them, announces the prune in a seal, and removes them. It
// blocks, so the daemon runs it on a thread of its own, and does each write as a short task of the sealing
// thread.
#pragma once

#include "daemon/config/retention_config.hpp"
#include "daemon/retention/clock_steps.hpp"
#include "daemon/seal/pacer.hpp"
#include "daemon/subsystem/prune_holds.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog {

struct PruneOrder {
  RetentionConfig config;  // With an age.
  PruneHolds holds;
  bool by_hand = false;  // A person vouches for the clock, and wants all that is due gone now.
  std::optional<Digest> accepted;
  bool keeps_damage = false;    // Archive what does not verify as it is, and go on.
  bool is_out_of_room = false;  // Intake is paused, so nothing that is due is left to gather.
};

struct PruneOutcome {
  std::string done;                // For people; empty if nothing was pruned.
  std::string waiting;             // Why something that may be due was left.
  bool doubts_clock = false;       // That is why, and only a person can end it.
  std::optional<Micros> next_due;  // When the oldest closed period that is left will be.
};

// How much is left to gather between two automatic prunes.
inline Micros prune_step(Micros age) { return std::clamp(age / 90, kSecond, kDay); }

inline std::filesystem::path legal_hold_file(const Folder& folder) { return folder.path / "legal-hold"; }

class Pruner {
 public:
  using WithSealer = std::function<void(const std::function<void(Pacer&)>&)>;

  // `keep_going` throws when the work should end.
  Pruner(Folder folder, Host& host, const sign::Registry& registry, WithSealer with_sealer,
         std::function<void()> keep_going);

  // Throws Error.
  PruneOutcome run(const PruneOrder& order);

 private:
  std::optional<std::string> doubt_about_clock(ClosingSeals& closings, Micros now, bool is_vouched_for);
  ClosingRow last_due(ClosingSeals& closings, const PruneOrder& order, Micros now, Micros min_retention,
                      PruneOutcome& outcome);
  void accept(ClosingSeals& closings, const Digest& hash);
  void find_last_pruned(ClosingSeals& closings, std::int64_t pruned_before);
  [[nodiscard]] bool remove_announced();
  void remove_leftovers(bool with_records);
  void write_file(const std::filesystem::path& file, std::string_view text);
  void load_marks();
  void save_marks();

  Folder folder_;
  Host& host_;
  const sign::Registry& registry_;
  WithSealer with_sealer_;
  std::function<void()> keep_going_;
  ClockSteps steps_;
  PublicKeyFile key_;  // The daemon's, as of this run.
  ClosingRow last_pruned_;
  PeriodDating dating_of_pruned_;
  std::int64_t cleared_to_ = -1;       // No ordinary seal is left up to this number.
  std::int64_t clock_checked_to_ = 0;  // These two are numbers of closing seals, and outlast a restart.
  std::int64_t accepted_ = 0;
};

}  // namespace ratchetlog
