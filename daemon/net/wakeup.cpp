#include "daemon/net/wakeup.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <array>
#include <cstring>
#include <limits>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

Descriptor created(int descriptor) {
  if (descriptor < 0) throw Error("cannot create a timer or event: {}", std::strerror(errno));
  return Descriptor(descriptor);
}

}  // namespace

Wakeup::Wakeup() : event_(created(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))) {}

void Wakeup::notify() const { eventfd_write(event_.get(), 1); }

void Wakeup::clear() const {
  eventfd_t count = 0;
  eventfd_read(event_.get(), &count);
}

Sleeper::Sleeper()
    : timer_(created(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC))),
      wall_clock_(created(timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC))) {
  watch_wall_clock();
}

// A timer that never comes due, and that the kernel cancels when the clock is set.
void Sleeper::watch_wall_clock() {
  const itimerspec never{.it_value = {.tv_sec = std::numeric_limits<time_t>::max()}};
  timerfd_settime(wall_clock_.get(), TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, nullptr);
}

void Sleeper::sleep(Micros duration, const Wakeup& wakeup) {
  if (duration <= 0) return;
  const itimerspec after{.it_value = {.tv_sec = duration / kSecond, .tv_nsec = duration % kSecond * 1000}};
  timerfd_settime(timer_.get(), 0, &after, nullptr);

  std::array<pollfd, 3> wakers{
      {{wakeup.descriptor(), POLLIN, 0}, {wall_clock_.get(), POLLIN, 0}, {timer_.get(), POLLIN, 0}}};
  poll(wakers.data(), wakers.size(), -1);
  if (wakers[0].revents != 0) wakeup.clear();
  if (wakers[1].revents != 0) watch_wall_clock();
}

}  // namespace ratchetlog
