// Work that a daemon does beside intake, such as pruning or publishing checkpoints. Each duty lives in a
// folder of its own. Every call here is made on the event loop.
#pragma once

#include <map>
#include <variant>

#include "daemon/pipeline/batcher.hpp"

namespace ratchetlog {

using Answer = std::function<void(const Outcome&)>;

// One fact for `status` and the metrics.
struct StatusField {
  struct Instant {
    Micros time;
  };

  std::string name;   // Its key in JSON, such as "pruned_before_period".
  std::string label;  // For people, such as "Pruned".
  std::variant<std::monostate, bool, std::int64_t, Instant, std::string> value;
  std::string text;  // The line for people; none if empty.
};

// By who still needs it, the number of the oldest seal that pruning must leave, with all after it.
using PruneHolds = std::map<std::string, std::int64_t, std::less<>>;

// All of it outlives the duties.
struct SubsystemContext {
  uv_loop_t* loop;
  const Folder& folder;
  const Config& config;  // As it stands at each use.
  const sign::Registry& registry;
  Host& host;
  Batcher& batcher;
  SealingThread& thread;
  PruneHolds& holds;
};

class Subsystem {
 public:
  virtual ~Subsystem() = default;

  // Takes a request from the control socket, to answer now or later. False if it is not for this duty.
  virtual bool handle(std::string_view /*verb*/, const std::string& /*argument*/, const Answer& /*answer*/) {
    return false;
  }

  // The sealing thread has made progress.
  virtual void follow(const SealingProgress& /*progress*/) {}

  // The configuration has changed. Must not throw.
  virtual void reload() {}

  virtual void describe(std::vector<StatusField>& /*fields*/) const {}

  // The daemon has begun to stop: deliver no more records.
  virtual void stop() {}

  // The loop has ended, and the log has its last seal. Must not throw, nor take more than a few seconds.
  virtual void finish(Sealer& /*sealer*/) {}
};

// Made after the log is read and before it starts, which is the only time for a look at `sealer`.
// Null if there is nothing to do. Throws Error.
using MakeSubsystem = std::unique_ptr<Subsystem>(const SubsystemContext& context, Sealer& sealer);

}  // namespace ratchetlog
