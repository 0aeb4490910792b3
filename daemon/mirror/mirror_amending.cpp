// Attestations and redactions that come after their seals.
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::mirror {
namespace {

Branch::Amended apply_addendum(const wire::Addendum& addendum, MirroredLog& stores, const WatchedLog& log,
                               const KeySuccession& keys) {
  const auto* order = std::get_if<Redaction>(&addendum.content);
  if (order == nullptr) {
    return stores.amend(
        [&](Branch& branch) { return branch.attest(std::get<wire::SealAttestations>(addendum.content)); });
  }
  const PublicKeyFile* pinning = log.key_pinning(*order);
  if (pinning == nullptr) return Branch::Amended::kRefused;
  return stores.amend([&](Branch& branch) { return branch.redact(*order, *pinning, keys); });
}

}  // namespace

void Mirror::add(wire::Addendum addendum, bool is_from_host, std::any origin) {
  const auto found = logs_.find(addendum.log);
  if (found == logs_.end()) return refuse(Refusal::kUnknownKey);
  WatchedLog& log = found->second;
  if (const auto* order = std::get_if<Redaction>(&addendum.content)) {
    // So that junk opens no store. Which officer may redact that very record is settled there.
    if (log.key_pinning(*order) == nullptr) {
      feed_.note_refused_addendum(addendum);
      return refuse(Refusal::kForged);
    }
    pending_bytes_ += order->reason.size();
  } else {
    if (!is_from_host) return refuse(Refusal::kStray);
    pending_bytes_ += std::get<wire::SealAttestations>(addendum.content).lines.size();
  }
  pending_bytes_ += 2 * sizeof(Amendment);
  log.amendments.push_back({std::move(addendum), std::move(origin)});
}

// A seal that is shipped again brings the orders that were carried out since.
void Mirror::take_redactions_of(WatchedLog& log, const Arrival& duplicate) {
  for (const Redaction& order : duplicate.parcel.batch.redactions)
    log.amendments.push_back({{log.identity, order}, duplicate.origin});
}

void Mirror::count(const wire::Addendum& addendum, Branch::Amended result) {
  switch (result) {
    case Branch::Amended::kNotHere: return refuse(Refusal::kStray);
    case Branch::Amended::kRefused: feed_.note_refused_addendum(addendum); return refuse(Refusal::kAltered);
    case Branch::Amended::kAlready: return refuse(Refusal::kDuplicate);
    case Branch::Amended::kDone:
      ++(std::holds_alternative<Redaction>(addendum.content) ? counts_.redactions : counts_.attestations);
  }
}

void Mirror::amend(WatchedLog& log) {
  const std::vector<Amendment> amendments = std::exchange(log.amendments, {});
  if (amendments.empty()) return;
  if (log.is_uncommitted()) commit({&log});
  try {
    // Its seal may be among the parcels that could not be written.
    if (log.stall && (feed_.has_unwritten(log.identity) || needs_replay(log)))
      throw Error("{}", log.stall->cause);
    MirroredLog& mirrored = log.open_stores(options_.out, clock_.since_boot());
    const KeySuccession keys = log.succession(registry_);
    bool has_redacted = false;
    for (const auto& [addendum, origin] : amendments) {
      const Branch::Amended result = apply_addendum(addendum, mirrored, log, keys);
      count(addendum, result);
      if (std::holds_alternative<Redaction>(addendum.content) && result >= Branch::Amended::kAlready)
        has_redacted = true;
    }
    mirrored.commit();
    if (has_redacted && journal_) journal_->erase_released(log.identity);
    if (log.stall && log.stall->awaits_parcels) log.stall.reset();
  } catch (const std::exception& error) {
    stall(log, error.what());
    for (const Amendment& each : amendments) feed_.note_unwritten(log.identity, {.origin = each.origin});
  }
  if (log.stall || log.packing.is_running || count_open_logs() > options_.most_open_logs) log.open.reset();
}

}  // namespace ratchetlog::mirror
