// Totals lost messages and refused connections, so that a flood of them makes a few events, not a flood.
#pragma once

#include <functional>
#include <map>

#include "daemon/net/handles.hpp"
#include "daemon/seal/event.hpp"

namespace ratchetlog {

class LossCounter {
 public:
  LossCounter(uv_loop_t* loop, std::function<void(Event)> note);

  void count_dropped(std::string_view cause, std::uint64_t messages);
  void count_refused(std::string_view cause);

  // Notes what has been counted since the last time, without waiting for the timer.
  void report();

  // Since the daemon started.
  std::uint64_t dropped() const { return dropped_.total; }
  std::uint64_t refused() const { return refused_.total; }

 private:
  struct Totals {
    std::uint64_t total = 0;
    std::map<std::string, std::uint64_t, std::less<>> unreported;
  };

  void count(Totals& totals, std::string_view cause, std::uint64_t amount);

  std::function<void(Event)> note_;
  Timer timer_;
  Totals dropped_;
  Totals refused_;
};

}  // namespace ratchetlog
