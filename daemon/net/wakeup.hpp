#pragma once

#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Wakes another thread. Rings that come before it answers count as one.
class Wakeup {
 public:
  Wakeup();

  void ring() const;
  void answer() const;

  // Readable once rung.
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

// Sleeps by the boot-time clock, which a condition variable cannot: a key is due to go even while the
// host is suspended.
class Sleeper {
 public:
  Sleeper();

  // Ends early if the bell rings, which it answers, or if the wall clock is set.
  void sleep(Micros duration, const Wakeup& bell);

 private:
  void watch_wall_clock();

  Descriptor timer_;
  Descriptor wall_clock_;
};

}  // namespace ratchetlog
