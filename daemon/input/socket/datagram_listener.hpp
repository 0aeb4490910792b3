// A UDP or Unix datagram socket. Each datagram is one record, exactly.
#pragma once

#include <memory>
#include <string>

#include "daemon/input/common/input_context.hpp"
#include "daemon/input/common/listener.hpp"
#include "daemon/net/bind.hpp"

namespace ratchetlog::input {

class DatagramListener final : public Listener, public Source {
 public:
  DatagramListener(InputContext& context, BoundSocket socket, std::shared_ptr<ListenerPolicy> policy);
  ~DatagramListener() override;

  void catch_up(Sources& sources) override;
  void retire() override;
  void reconfigure(std::shared_ptr<ListenerPolicy> policy) override;

  std::uint64_t read_some() override;
  std::uint64_t backlog() override;
  void mute(bool muted) override { watch_.want_input(!muted); }

 private:
  struct Slots;

  bool is_local() const { return policy_->config().protocol == Protocol::kUnix; }
  void name_local_sender(msghdr& header);
  bool admit(const SocketAddress& sender);
  void count_kernel_drops();

  InputContext& context_;
  BoundSocket socket_;
  std::shared_ptr<ListenerPolicy> policy_;
  Watch watch_;
  Timer drop_check_;
  std::uint32_t drops_counted_;
  std::unique_ptr<Slots> slots_;

  // Senders send in runs, so what was worked out about the last one is kept.
  std::string peer_;
  SocketAddress last_address_;
  ucred last_credentials_{};
  bool last_admitted_ = false;
};

}  // namespace ratchetlog::input
