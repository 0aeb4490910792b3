#include "daemon/input/common/listener_policy.hpp"

#include <algorithm>

#include "daemon/input/common/listener_zone.hpp"

namespace ratchetlog::input {

ListenerPolicy::ListenerPolicy(ListenerConfig config)
    : config_(std::move(config)),
      transport_(traits_of(config_.protocol).transport),
      parser_(zone_of(config_)),
      tls_(config_.uses_tls() ? std::make_shared<TlsServerContext>(config_.tls) : nullptr),
      tokens_(config_.tokens.empty() ? TokenList() : TokenList(config_.tokens)) {}

bool ListenerPolicy::admits(const IpAddress& sender) const {
  return config_.allow.empty() ||
         std::ranges::any_of(config_.allow, [&](const Network& network) { return network.contains(sender); });
}

bool ListenerPolicy::is_proxy(const IpAddress& address) const {
  return std::ranges::any_of(config_.proxies,
                             [&](const Network& network) { return network.contains(address); });
}

void ListenerPolicy::deliver(RecordSink& sink, const Frame& frame, std::string_view peer,
                             Micros received_at) {
  Record record{.received_at = received_at,
                .transport = transport_,
                .peer = peer,
                .raw = frame.bytes,
                .full_length = frame.full_length};
  parser_.parse(record);
  sink.deliver(record);
}

void ListenerPolicy::parse_within(Record& record, std::string_view message) {
  const std::string_view whole = std::exchange(record.raw, message);
  parser_.parse(record);
  record.raw = whole;
  const auto offset = static_cast<std::uint32_t>(message.data() - whole.data());
  for (Slice* field : {&record.host, &record.app, &record.procid, &record.msgid, &record.message}) {
    if (!field->empty()) field->start += offset;
  }
}

}  // namespace ratchetlog::input
