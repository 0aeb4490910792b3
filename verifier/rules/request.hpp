// What to check, and everything that the person checking knows from elsewhere.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <vector>

#include "schema/base/clock.hpp"
#include "schema/base/error.hpp"
#include "schema/log/attest/checkpoint.hpp"
#include "schema/log/chain/key_succession.hpp"
#include "schema/source/log_source.hpp"
#include "verifier/rules/scope.hpp"
#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog {

class Attesters;

// One of Request::checkpoints is not what its key signed, or is of another log.
class DamagedCheckpoint : public Error {
  using Error::Error;
};

struct StolenKey {
  Digest log{};
  std::int64_t period = 0;
};

// Is told how many record numbers a check has passed, and how many records it has read.
using ProgressSink = std::function<void(std::uint64_t reached, std::uint64_t count)>;

// When a seal with this hash reached a mirror that the intruder did not; nothing if that is not known. A walk
// works on its own copy of the function, and asks in the order of the log.
using ArrivalLookup = std::function<std::optional<Micros>(const Seal& seal, const Digest& hash)>;

struct Request {
  // The rules open nothing themselves: `open` turns each of these names into a source, from a file or memory.
  std::vector<std::filesystem::path> stores;
  SourceOpener open;

  std::vector<LogKeyPtr> keys;  // At least one.

  // The log may lack its beginning, and the proof of its end.
  bool partial = false;
  // Narrows `partial` for copies that are meant to reach the present, as a fleet's are: the log must reach
  // every key, and a store that claims an end must prove it.
  bool is_up_to_date = false;
  // The stores are named as segments that a daemon has shipped, so they need not prove the end. They must
  // still have the beginning, or a prune could not be dated.
  bool is_shipped_copy = false;

  std::vector<Checkpoint> checkpoints;
  std::optional<Micros> not_before;
  std::optional<Micros> records_since;  // No prune excuses a record that was received since then.
  Micros min_retention = 0;             // A floor under what the keys pin.
  std::set<Digest> accepted;
  bool accepts_discontinuities = false;  // For a caller that copies a log, and leaves those to its reader.
  BreakIn break_in;
  std::optional<StolenKey> stolen_key;
  std::shared_ptr<const Attesters> attesters;  // Witnesses and time-stamp authorities, if any.
  bool requires_vouching = false;              // By their quorum, for every closed period.
  ArrivalLookup arrival_of;                    // Only on the word of the person checking.
  // The mirror that `arrival_of` reads. Without that, one whose times lie beside the stores. Safe to print.
  std::string mirror_name;

  Micros now = 0;                // The verifier's own clock, when it was asked.
  const Clock* clock = nullptr;  // If given, it is read again, since a live log goes on during the check.

  Scope scope;
  bool checks_structure = true;  // Of each file, which takes reading all of it. Only if the scope is whole.
  bool stops_at_first_finding = false;
  std::function<ProgressSink(std::uint64_t total)> begin_progress;

  // The verdict depends on neither of these.
  std::size_t jobs = 1;  // How many threads may check at once.
  std::size_t most_open_stores = OpenStores::kUsualLimit;

  Micros present() const { return clock != nullptr ? clock->wall() : now; }
  bool must_reach_present() const { return !partial || is_up_to_date; }
};

}  // namespace ratchetlog
