// One accepted socket, from its first byte to its close. Whoever calls it holds a shared_ptr to it,
// since closing takes it out of the pool.
#pragma once

#include "daemon/input/socket/connection_pool.hpp"
#include "daemon/input/socket/protocol_stack.hpp"
#include "daemon/input/socket/proxy_header.hpp"

namespace ratchetlog::input {

class Connection final : public Source {
 public:
  Connection(InputContext& context, ConnectionPool& pool, Descriptor socket, std::string peer,
             std::shared_ptr<ListenerPolicy> policy);
  void start(ConnectionPool::Place place);

  std::uint64_t read_some() override;
  std::uint64_t backlog() override;
  void mute(bool muted) override;
  void fail() override { close(); }

  [[nodiscard]] bool adopt(const std::shared_ptr<ListenerPolicy>& policy) { return protocols_.adopt(policy); }

  // Ends it politely, from later turns: what the sender has on the way is still read.
  void dismiss();

  // Ends it at once. A partial line is delivered.
  void expel(std::string_view cause);
  void close();

 private:
  enum class Phase {
    kOpen,
    kDismissed,  // Reading on, until the sender ends, falls quiet, or has used up its grace.
    kSettling,   // No more reading; replies wait for the disk.
    kParting,    // Goodbye is said. Input is thrown away, as a reset could overtake the last replies.
    kClosed,
  };

  bool is_reading() const { return phase_ == Phase::kOpen || phase_ == Phase::kDismissed; }
  std::uint64_t queued_bytes() const;
  void send_reply(std::string_view reply);
  void on_ready();
  void on_timer();
  bool in_handshake() const;
  bool pass_proxy_header(std::string_view& bytes);
  void stop_if_over();
  void consume(std::string_view bytes);
  void await_durability();
  void stop_reading();
  void advance();
  void flush();

  InputContext& context_;
  ConnectionPool& pool_;
  ConnectionPool::Place place_;
  Descriptor socket_;
  Watch watch_;
  Timer timer_;
  ProtocolStack protocols_;
  std::unique_ptr<ProxyHeader> proxy_header_;  // Until the first byte after it.
  bool is_receiving_ = false;                  // Inside protocols_.receive().
  Phase phase_ = Phase::kOpen;
  bool sender_ended_ = false;
  Micros phase_began_ = 0;
  std::uint64_t grace_bytes_ = 0;
};

}  // namespace ratchetlog::input
