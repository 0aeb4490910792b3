// Lets one thread wake another that is waiting on descriptors, or on the boot-time clock.
#pragma once

#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Wakes another thread. Notifications that come before clear() count as one.
class Wakeup {
 public:
  Wakeup();

  void notify() const;
  void clear() const;

  // Readable once notified.
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

// Sleeps by the boot-time clock, which a condition variable cannot: a key is due to go even while the
// host is suspended.
class Sleeper {
 public:
  Sleeper();

  // Ends early if `wakeup` is notified, which it clears, or if the wall clock is set.
  void sleep(Micros duration, const Wakeup& wakeup);

 private:
  void watch_wall_clock();

  Descriptor timer_;
  Descriptor wall_clock_;
};

}  // namespace ratchetlog
