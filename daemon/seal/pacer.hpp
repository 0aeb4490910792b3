// Decides when periods end and how much may be stored. It never sleeps, so tests can drive it by a fake
// clock.
#pragma once

#include "daemon/seal/batch.hpp"
#include "daemon/seal/sealer.hpp"
#include "daemon/seal/space_manager.hpp"

namespace ratchetlog {

struct Pace {
  Micros interval = 60 * kSecond;
  std::uint64_t threshold = 1'000'000;
  std::optional<std::uint64_t> max_size;
};

// Its calls throw Error when the log cannot be written, and may be repeated.
class Pacer {
 public:
  Pacer(Sealer& sealer, const Folder& folder, Host& host, const Pace& pace);

  void start();
  void stop();

  // Seals waiting events, and closes the period if its time has come. Returns how long until more is due.
  Micros do_what_is_due();

  // Seals as much of the batch as fits the period and the disk. Requires do_what_is_due() to have succeeded.
  void seal_some(Batch& batch);

  // Has other threads hash and compress the batches that wait behind the first of `queue`.
  void look_ahead(std::span<Batch* const> queue);

  // For a change of state that the log must hold before it counts. Works on a full disk too.
  void seal_now(std::span<const Event> events, const Bookmarks& moved);

  // For other changes that must work on a full disk. `work` may run more than once.
  void write(const std::function<void()>& work);

  void close_period();

  // Returns how far the successor's key has got. If it throws, the key stays unless the error says otherwise.
  double rekey(const sign::SchemePtr& scheme);

  // The interval applies from the next period on, since this one's deadline has been announced.
  void set_pace(const Pace& pace) {
    pace_ = pace;
    space_.set_max_size(pace.max_size);
  }

  Sealer& sealer() { return sealer_; }
  SpaceManager& space() { return space_; }
  Micros deadline() const { return sealer_.last_closing().wall + announced_interval_; }
  std::int64_t missed_deadlines() const { return missed_deadlines_; }

 private:
  void follow_new_period();
  bool clock_has_stepped();
  Micros closing_due() const;

  Sealer& sealer_;
  Host& host_;
  SpaceManager space_;
  Pace pace_;
  std::int64_t period_ = -1;
  Micros announced_interval_ = 0;
  Micros period_began_ = 0;
  Micros clock_offset_ = 0;
  bool must_close_ = false;
  bool urgent_ = false;
  std::optional<Micros> last_urgent_closing_;
  std::int64_t missed_deadlines_ = 0;
};

}  // namespace ratchetlog
