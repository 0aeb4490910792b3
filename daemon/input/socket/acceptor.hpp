// A listening TCP socket. It accepts even when the sink has no room, so that a refusal is never late.
#pragma once

#include "daemon/input/common/listener.hpp"
#include "daemon/input/socket/connection_pool.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog::input {

class Acceptor final : public Listener {
 public:
  Acceptor(InputContext& context, ConnectionPool& pool, Descriptor socket,
           std::shared_ptr<ListenerPolicy> policy);

  void catch_up(Sources& sources) override;
  void retire() override;
  void reconfigure(std::shared_ptr<ListenerPolicy> policy) override;

 private:
  int pace() const;
  void accept_some(int most);

  const Scheduler& scheduler_;
  ConnectionPool& pool_;
  Descriptor socket_;
  std::shared_ptr<ListenerPolicy> policy_;
  Watch watch_;
  Timer retry_;
};

}  // namespace ratchetlog::input
