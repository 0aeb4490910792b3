// How one configured listener treats senders: whom it admits, and how their messages become records.
// A reload makes a new one, and the sockets stay.
#pragma once

#include <memory>

#include "daemon/config/input_config.hpp"
#include "daemon/input/common/token_list.hpp"
#include "daemon/net/tls/server_context.hpp"
#include "daemon/parse/framer.hpp"
#include "daemon/parse/parser.hpp"
#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog::input {

class ListenerPolicy : public std::enable_shared_from_this<ListenerPolicy> {
 public:
  // Reads the certificates and tokens. Throws Error.
  explicit ListenerPolicy(ListenerConfig config);

  const ListenerConfig& config() const { return config_; }

  // Null without TLS.
  const std::shared_ptr<const TlsServerContext>& tls() const { return tls_; }

  // Empty if none is needed.
  const TokenList& tokens() const { return tokens_; }

  bool admits(const IpAddress& sender) const;

  // Whether connections from there start with a PROXY header.
  bool is_proxy(const IpAddress& address) const;

  void deliver(RecordSink& sink, const Frame& frame, std::string_view peer, Micros received_at);

  // Reads the fields from a message that is only a part of record.raw. They last until the next message.
  void parse_within(Record& record, std::string_view message);

 private:
  ListenerConfig config_;
  Transport transport_;
  SyslogParser parser_;
  std::shared_ptr<const TlsServerContext> tls_;
  TokenList tokens_;
};

}  // namespace ratchetlog::input
