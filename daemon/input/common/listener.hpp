#pragma once

#include <memory>

#include "daemon/input/common/listener_policy.hpp"
#include "daemon/input/common/scheduler.hpp"

namespace ratchetlog::input {

// One bound socket, or one journal. Destruction closes it.
class Listener {
 public:
  virtual ~Listener() = default;

  // Before a drain: takes in what needs no room, and adds itself to `sources` if it is one.
  virtual void catch_up(Sources& sources) = 0;

  // Before destruction: takes in what would be lost with it.
  virtual void retire() = 0;

  virtual void reconfigure(std::shared_ptr<ListenerPolicy> policy) = 0;
};

}  // namespace ratchetlog::input
