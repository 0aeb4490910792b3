// Decides who is read next. Sources with input wait in one queue and get one buffer each in turn, so a
// flood delays a quiet sender by one buffer, and the loop's timers by a few milliseconds.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "daemon/net/handles.hpp"
#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog::input {

// Something that messages are read from. Amounts are in bytes, or an estimate of them.
class Source : public std::enable_shared_from_this<Source> {
 public:
  virtual ~Source() = default;

  // Reads and delivers one buffer's worth, and returns the amount: 0 if nothing was there.
  virtual std::uint64_t read_some() = 0;

  // An amount that covers all that is queued now: 0 if there is nothing to read.
  virtual std::uint64_t backlog() = 0;

  // While muted, it must not call Scheduler::wake. Its turn has come when it is unmuted.
  virtual void mute(bool muted) = 0;

  // read_some has thrown.
  virtual void fail() {}

 protected:
  bool is_queued() const { return is_queued_; }

 private:
  friend class Scheduler;

  bool is_queued_ = false;
  std::uint64_t taken_ = 0;
  std::uint64_t drain_until_ = 0;  // A drain keeps it queued until `taken_` gets here.
  std::uint64_t times_empty_ = 0;
};

using Sources = std::vector<std::shared_ptr<Source>>;

// Whether a read would find input, its end, or an error.
bool has_input(int descriptor);

class Scheduler {
 public:
  Scheduler(uv_loop_t* loop, RecordSink& sink);

  // The source has input.
  void wake(Source& source);

  // Lets it read once, out of turn and with or without room.
  void serve_now(Source& source);

  std::size_t waiting() const { return queue_.size(); }

  // Calls `done` when each source has been read to its end, or through its present backlog.
  void drain(const Sources& sources, std::function<void()> done);

  // For shutdown: reads on when the sink has no room, up to a bound.
  void read_past_limit();

  // Returns the callbacks of the drains that have not ended.
  std::vector<std::function<void()>> abandon_drains();

 private:
  struct DrainTarget {
    std::weak_ptr<Source> source;
    std::uint64_t until;
    std::uint64_t times_empty;
  };
  struct Drain {
    std::vector<DrainTarget> targets;
    std::function<void()> done;
  };

  void enqueue(Source& source);
  void take_turns();
  void serve(Source& source);
  void finish_drains();
  bool may_read() const { return extra_room_ > 0 || sink_.has_room(); }

  RecordSink& sink_;
  EveryTurn every_turn_;
  std::deque<std::weak_ptr<Source>> queue_;
  std::list<Drain> drains_;
  std::uint64_t extra_room_ = 0;
  // The sink may call back after this object is gone, so it holds this weakly.
  std::shared_ptr<bool> waiting_for_room_ = std::make_shared<bool>(false);
};

}  // namespace ratchetlog::input
