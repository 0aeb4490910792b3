// Reads seals from the store and hands them to a destination, on a thread of its own, so that no outage
// delays sealing. After a failure it waits from 250 ms up to 30 s, and starts again at the first unconfirmed
// seal.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "daemon/output/follow/amendments.hpp"
#include "daemon/output/follow/cursor.hpp"
#include "daemon/output/follow/destination.hpp"
#include "schema/base/clock.hpp"
#include "schema/wire/parcel_reader.hpp"

namespace ratchetlog::output {

class SendingThread {
 public:
  using Marks = std::shared_ptr<const AmendmentMarks>;

  struct Progress {
    Cursor cursor;
    Marks marks;                       // Of the amendments that are confirmed.
    bool is_failing = false;           // The last attempt failed, and nothing has been confirmed since.
    std::optional<std::string> error;  // The latest since progress was last taken.
  };

  // Notifies `progressed` when take_progress() has something new. Throws Error if the first session cannot be
  // made.
  SendingThread(std::filesystem::path store, const char* vfs, std::unique_ptr<Destination> destination,
                Cursor start, Marks marks, const Wakeup& progressed);
  ~SendingThread() { finish(0); }

  // The seals before this number are durable, and may be sent. Any of them may have been amended.
  void send_before(std::int64_t number);

  void rewind(Cursor cursor);
  Progress take_progress();

  // Ends the thread when all is confirmed, or the time is up.
  void finish(Micros timeout);

 private:
  struct Requests {
    std::int64_t end = 0;
    std::optional<Cursor> rewind;
    std::optional<Micros> finish_by;
    bool may_be_amended = false;
  };

  // The cursor gets here once the session has confirmed this many parcels.
  struct Unconfirmed {
    Cursor cursor;
    std::size_t parcels;
    Marks marks;  // Null if they stay as they are.
  };

  void run();
  void rewind_now(Cursor cursor);
  void wait_for_work(const Requests& requests);
  bool send_some(const Requests& requests);
  void open_session();
  void start_at(std::int64_t seal);
  bool has_unsent(std::int64_t end) const { return unsent_.next < end || !amended_.empty(); }
  bool is_done(std::int64_t end) const;
  wire::ParcelReader& reader();
  void send_next(std::int64_t end);
  void look_for_amendments();
  void send_amendment();
  void advance_cursor();
  void fail(const std::exception& failure);
  void report(std::optional<std::string> error);

  const std::filesystem::path store_;
  const char* const vfs_;
  const Wakeup& progressed_;
  Wakeup work_;
  Clock clock_;

  // Only the thread uses these.
  std::unique_ptr<Destination> destination_;
  const Destination::Description about_;
  std::unique_ptr<Session> session_;
  std::optional<wire::ParcelReader> reader_;
  Cursor cursor_;
  Cursor unsent_;
  std::int64_t resend_until_ = 0;  // The operator wants the seals before this, whatever the receiver has.
  Marks confirmed_marks_;
  Marks sent_marks_;                // With those of `amended_`.
  std::set<std::int64_t> amended_;  // Seals whose amendments are to be sent.
  bool may_be_amended_ = true;
  Micros next_look_at_ = 0;
  Micros seals_first_until_ = 0;
  bool is_failing_ = false;
  std::size_t parcels_sent_ = 0;  // In this session.
  std::deque<Unconfirmed> unconfirmed_;
  Micros retry_at_ = 0;
  Micros back_off_ = 0;

  std::mutex mutex_;
  Requests requests_;
  Progress progress_;

  std::thread thread_;
};

}  // namespace ratchetlog::output
