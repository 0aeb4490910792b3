#include "daemon/input/common/listener_policy.hpp"

#include <algorithm>

#include "daemon/net/tls/context.hpp"

namespace ratchetlog::input {
namespace {

Transport transport_of(Protocol protocol) {
  switch (protocol) {
    case Protocol::kUdp: return Transport::kUdp;
    case Protocol::kTcp: return Transport::kTcp;
    case Protocol::kTls: return Transport::kTls;
    case Protocol::kRelp:
    case Protocol::kRelpTls: return Transport::kRelp;
    case Protocol::kUnix: return Transport::kUnix;
    case Protocol::kSaots: return Transport::kSaots;
    case Protocol::kJournal: break;
  }
  return Transport::kJournal;
}

}  // namespace

ListenerPolicy::ListenerPolicy(ListenerConfig config)
    : config_(std::move(config)),
      transport_(transport_of(config_.protocol)),
      parser_(config_.zone.empty() ? TimeZone::local() : TimeZone::named(config_.zone)),
      tls_(config_.uses_tls() ? std::make_shared<TlsContext>(config_.tls) : nullptr) {}

bool ListenerPolicy::admits(const IpAddress& sender) const {
  return config_.allow.empty() ||
         std::ranges::any_of(config_.allow, [&](const Network& network) { return network.contains(sender); });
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
