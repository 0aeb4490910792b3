// The time, behind an interface, so that tests can set it.
#pragma once

#include <ctime>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// The host's clocks. Tests override them to step time.
class Clock {
 public:
  virtual ~Clock() = default;

  // What seals and records say. It can jump either way.
  virtual Micros wall() const { return read(CLOCK_REALTIME); }

  // What timers run on. It never jumps, and keeps counting while the host is suspended.
  virtual Micros since_boot() const { return read(CLOCK_BOOTTIME); }

 private:
  static Micros read(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * kSecond + now.tv_nsec / 1000;
  }
};

}  // namespace ratchetlog
