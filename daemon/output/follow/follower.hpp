// Sends every seal to one destination, in order and at least once, across outages and restarts. This half
// runs on the event loop: it saves the cursor, holds back pruning, and reports. SendingThread is the other
// half.
#pragma once

#include "daemon/output/follow/sending_thread.hpp"
#include "daemon/subsystem/last_error.hpp"

namespace ratchetlog::output {

struct FollowerNeeds {
  uv_loop_t* loop;
  const Folder& folder;
  Host& host;
  PruneHolds& holds;
  std::function<void(Event)> seal_event;
};

class Follower {
 public:
  // What a follower needs to know of the log when it begins.
  struct Start {
    Cursor cursor;
    std::int64_t seals = 0;
    std::string log_name;

    static Start of(const Folder& folder, const Destination::Description& about, Sealer& sealer);
  };

  // Both throw Error if the destination cannot be opened.
  Follower(const FollowerNeeds& needs, std::unique_ptr<Destination>&& destination, Sealer& sealer)
      : Follower(needs, std::move(destination), Start::of(needs.folder, destination->description(), sealer)) {
  }
  Follower(const FollowerNeeds& needs, std::unique_ptr<Destination>&& destination, const Start& start);

  const Destination::Description& description() const { return about_; }

  // The log now has this many durable seals.
  void follow(std::int64_t seals);

  // Moves the cursor back to the seal whose number is typed in `from`.
  Outcome send_again(const std::string& from);

  void describe(std::vector<StatusField>& fields) const;

  // At shutdown: sends what it can of `seals` in a few seconds, and saves the cursor.
  void finish(std::int64_t seals);

 private:
  void save_cursor();
  void move_to(const Cursor& cursor);
  void take_progress();
  Micros time_behind() const;

  const Destination::Description about_;
  const FollowedStore store_;
  const std::filesystem::path cursor_file_;
  const std::filesystem::path marks_file_;
  const Clock& clock_;
  PruneHolds& holds_;
  LastError last_error_;
  Cursor cursor_;
  SendingThread::Marks marks_;
  SendingThread::Marks saved_marks_;
  bool is_failing_ = false;
  std::int64_t sealed_;
  Wakeup progressed_;
  SendingThread thread_;
  Watch watch_;
  Timer next_save_;
};

}  // namespace ratchetlog::output
