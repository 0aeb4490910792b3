#include "verifier/arbitrate/device_history.hpp"

#include "schema/log/format/events.hpp"

namespace ratchetlog {

DeviceHistory::DeviceHistory(const DeviceRequest& disputed)
    : log_(disputed.client.server),
      name_(disputed.client.name),
      id_(disputed.client.first_key),
      last_counter_(disputed.counter) {}

void DeviceHistory::add_entry(const Entry& entry) {
  if (entry.trust == Trust::kTampered || entry.redacted != nullptr) return;
  if (shown_.empty() || entry.seq > shown_.back().last + 1) shown_.push_back(RowSpan::only(entry.seq));
  shown_.back().last = std::max(shown_.back().last, entry.seq);

  const Record& record = entry.record;
  const Sealed at{entry.seq, record.received_at, entry.trust == Trust::kTrusted, entry.period.value_or(0)};
  const std::string_view event = event_kind_of(record);
  if (event == kPrunedEvent) last_prune_ = at.period;
  if (event == kRedactedEvent) last_redaction_ = at.period;
  if (record.transport == Transport::kSaots) add_request(at, record);
  const auto device = event.empty() ? std::nullopt : Device::stated_by(entry.seq, record);
  if (!device || device->id != id_ || device->name != name_) return;
  if (device->revoked && !revocation_) revocation_ = at;
  if (device->chain.counter <= last_counter_)
    steps_[device->chain.counter].keys.push_back({at, device->chain.key, event == kDeviceEnrolled});
}

bool DeviceHistory::add_request(const Sealed& at, const Record& record) {
  const std::optional<DeviceRequest> request = request_in(record);
  if (!request || request->client != sign::assisted::Registration{log_, name_, id_}) return false;
  if (request->counter > last_counter_) return true;

  const SealedRequest added{at, request->signing_key(), request->next_key, request->digest(),
                            !reuses_key(record)};
  std::vector<SealedRequest>& known = steps_[request->counter].requests;
  const auto is_the_same = [&](const SealedRequest& other) {
    return other.digest == added.digest && other.key == added.key;
  };
  if (std::ranges::none_of(known, is_the_same)) known.push_back(added);
  return true;
}

bool DeviceHistory::precedes_removal(const Sealed& at, bool by_redaction) const {
  // The daemon restates a device at once, or else at its next start. A stop and a start each close a period.
  constexpr std::int64_t kPeriodsToRestate = 3;
  return (by_redaction ? last_redaction_ : std::max(last_prune_, last_redaction_)) >=
         at.period - kPeriodsToRestate;
}

std::int64_t DeviceHistory::absent_between(std::int64_t after, std::int64_t before) const {
  std::int64_t absent = before - after - 1;
  for (const RowSpan& run : shown_)
    absent -= std::max<std::int64_t>(std::min(run.last, before - 1) - std::max(run.first, after + 1) + 1, 0);
  return std::max<std::int64_t>(absent, 0);
}

}  // namespace ratchetlog
