// What every kind of listener implements, and what it is opened with. config/protocols.hpp lists the kinds.
#pragma once

#include <memory>

#include "daemon/input/common/input_context.hpp"
#include "daemon/input/common/listener_policy.hpp"
#include "daemon/input/common/scheduler.hpp"
#include "daemon/net/bind.hpp"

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

class ConnectionPool;

// What a listener is opened with.
struct ListenerParts {
  InputContext& context;
  ConnectionPool& connections;
  BoundSocket socket;  // Empty for SocketKind::kNone.
  std::shared_ptr<ListenerPolicy> policy;
};

// The functions that config/protocols.hpp names. Each throws Error.
#define RATCHETLOG_DECLARE(protocol, scheme, socket, port, tls, transport, open) \
  std::shared_ptr<Listener> open(ListenerParts parts);
RATCHETLOG_PROTOCOLS(RATCHETLOG_DECLARE)
#undef RATCHETLOG_DECLARE

}  // namespace ratchetlog::input
