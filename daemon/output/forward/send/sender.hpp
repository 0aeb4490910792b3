// Gets events to one receiver by one protocol, and decides when each counts as delivered.
#pragma once

#include <memory>
#include <optional>

#include "daemon/output/forward/options/settings.hpp"
#include "daemon/output/forward/send/outbox.hpp"
#include "daemon/output/forward/send/refusals.hpp"

namespace ratchetlog::forward {

// It lasts from one attempt to the next, and one thread at a time uses it.
class Sender {
 public:
  virtual ~Sender() = default;

  // Reads certificates and tokens. It does so before each attempt, so that renewed ones take effect. Throws
  // Error.
  virtual void load_files() {}

  // One attempt. It ends only by throwing, as it does once the outbox is cancelled.
  virtual void run(Outbox& outbox) = 0;

  // After a failed attempt: the first seal with events that it had confirmed, and that may yet have been
  // lost.
  virtual std::optional<std::int64_t> take_seal_to_resend() { return std::nullopt; }
};

// The arguments must outlive the sender.
std::unique_ptr<Sender> make_tcp_sender(const Settings& settings);
std::unique_ptr<Sender> make_udp_sender(const Settings& settings);
std::unique_ptr<Sender> make_relp_sender(const Settings& settings, Refusals& refusals);
std::unique_ptr<Sender> make_http_sender(const Settings& settings, Refusals& refusals);

}  // namespace ratchetlog::forward
