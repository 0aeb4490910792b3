// What all listeners and connections share: the loop, the sink for their records, the scheduler and the
// limits.
#pragma once

#include <map>
#include <string_view>

#include "daemon/config/input_config.hpp"
#include "daemon/input/common/exchange.hpp"
#include "daemon/input/common/scheduler.hpp"
#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog::input {

// Why a sender was turned away, or its messages were lost. docs/reference/inputs.md explains each.
namespace cause {
inline constexpr std::string_view kNotAllowed = "sender not allowed";
inline constexpr std::string_view kKernelDrop = "socket buffer full";
inline constexpr std::string_view kConnectionLimit = "too many connections";
inline constexpr std::string_view kHostLimit = "too many connections from one host";
inline constexpr std::string_view kBufferLimit = "too much buffered input";
inline constexpr std::string_view kIdle = "idle too long";
inline constexpr std::string_view kSlowHandshake = "handshake too slow";
inline constexpr std::string_view kTlsFailure = "TLS failed";
inline constexpr std::string_view kRelpFailure = "not valid RELP";
inline constexpr std::string_view kProxyFailure = "no valid PROXY header";
inline constexpr std::string_view kHttpOnSyslogPort = "HTTP sent to a syslog port";
inline constexpr std::string_view kBadRequest = "HTTP request refused";
inline constexpr std::string_view kNoToken = "no valid token";
inline constexpr std::string_view kNoRoom = "HTTP request put off";
inline constexpr std::string_view kUnread = "connection closed with input unread";
inline constexpr std::string_view kJournalGap = "removed from the journal unread";
inline constexpr std::string_view kJournalUnreadable = "in a damaged journal file";
inline constexpr std::string_view kJournalDamage = "journal entry damaged";
}  // namespace cause

class InputContext {
 public:
  InputContext(uv_loop_t* event_loop, RecordSink& destination)
      : loop(event_loop), sink(destination), scheduler(event_loop, destination) {}

  // Counts a connection that is turned away, and explains it.
  void refuse(std::string_view cause, std::string_view peer, std::string_view detail = {});

  // A count does not say whose set-up to fix, so one case of each cause a minute gets an event of its own.
  void explain(std::string_view cause, std::string_view peer, std::string_view detail = {});

  uv_loop_t* const loop;
  RecordSink& sink;
  Scheduler scheduler;
  InputConfig limits;
  OpenExchange open_device_exchange;

  // An HTTP request has waited for room in vain, and there has been none since. The sink may clear it after
  // this object is gone.
  const std::shared_ptr<bool> is_stalled = std::make_shared<bool>(false);

 private:
  std::map<std::string_view, Micros> quiet_until_;
};

}  // namespace ratchetlog::input
