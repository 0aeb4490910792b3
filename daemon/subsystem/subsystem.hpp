// A subsystem is work that the daemon does beside intake, such as pruning or publishing checkpoints. Each has
// a folder of its own, and is listed in service/service.cpp. Every call here is made on the event loop.
//
// A subsystem is made after the log is read and before the sealing thread starts. That and finish() are the
// only times at which it may use the Sealer directly. All that it is given when it is made outlives it.
#pragma once

#include <variant>

#include "daemon/net/handles.hpp"
#include "daemon/pipeline/outcome.hpp"
#include "daemon/pipeline/sealing_thread.hpp"
#include "daemon/subsystem/prune_holds.hpp"

namespace ratchetlog {

// Replies to a request from the control socket.
using Answer = std::function<void(const Outcome&)>;

// For SealingThread::run_task: answers with the task's error, or with the text that `describe` makes of its
// value.
template <typename Describe>
auto answer_with(Answer answer, Describe describe) {
  return [answer = std::move(answer), describe = std::move(describe)](const auto& result) {
    answer(result.ok() ? Outcome{true, describe(*result.value)} : Outcome{false, result.error});
  };
}

// The same, for a task that returns nothing.
inline auto answer_when_done(Answer answer, std::string text = {}) {
  return answer_with(std::move(answer), [text = std::move(text)](std::monostate) { return text; });
}

// One fact for `status` and the metrics.
struct StatusField {
  struct Instant {
    Micros time;
  };

  std::string name;   // Its key in JSON, such as "pruned_before_period".
  std::string label;  // For people, such as "Pruned".
  std::variant<std::monostate, bool, std::int64_t, Instant, std::string> value;
  std::string text;         // The line for people; none if empty.
  std::string destination;  // If it is about one of several, its name: a label in the metrics.
};

class Subsystem {
 public:
  virtual ~Subsystem() = default;

  // Takes a request from the control socket, to answer now or later. False if it is not for this subsystem.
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

}  // namespace ratchetlog
