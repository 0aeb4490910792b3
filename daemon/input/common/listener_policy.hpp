// How one configured listener treats senders: whom it admits, and how their messages become records.
// A reload makes a new one, and the sockets stay.
#pragma once

#include <memory>

#include "daemon/config/input_config.hpp"
#include "daemon/net/tls/server_context.hpp"
#include "daemon/parse/framer.hpp"
#include "daemon/parse/parser.hpp"
#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog::input {

class ListenerPolicy {
 public:
  // Reads the certificates. Throws Error.
  explicit ListenerPolicy(ListenerConfig config);

  const ListenerConfig& config() const { return config_; }

  // Null without TLS.
  const std::shared_ptr<const TlsServerContext>& tls() const { return tls_; }

  bool admits(const IpAddress& sender) const;

  void deliver(RecordSink& sink, const Frame& frame, std::string_view peer, Micros received_at);

  // Reads the fields from a message that is only a part of record.raw. They last until the next message.
  void parse_within(Record& record, std::string_view message);

 private:
  ListenerConfig config_;
  Transport transport_;
  SyslogParser parser_;
  std::shared_ptr<const TlsServerContext> tls_;
};

}  // namespace ratchetlog::input
