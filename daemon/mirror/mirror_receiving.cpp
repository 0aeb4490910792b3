// From a seal that has arrived to a parcel that waits to be written.
#include "daemon/mirror/mirror.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog::mirror {
namespace {

bool redactions_are_ordered(const wire::Parcel& parcel, const WatchedLog& log,
                            const sign::Registry& registry) {
  return parcel.batch.redactions.empty() ||
         log.succession(registry).allows(parcel.batch.redactions, parcel.seal());
}

}  // namespace

Mirror::Authentication Mirror::authenticate(Arrival& arrival, const Seal& seal, Bytes signature) {
  const auto found = logs_.find(seal.log);
  arrival.key = found != logs_.end() ? key_of(found->second, seal, arrival) : nullptr;
  if (!arrival.key) {
    if (clock_.since_boot() >= unknown_keys_quiet_until_) {
      unknown_keys_quiet_until_ = clock_.since_boot() + 10 * kMinute;
      options_.warn(fmt::format("passing over seals that name the key {}, until it is in {}",
                                to_hex(seal.key), options_.keys.string()));
    }
    refuse(Refusal::kUnknownKey);
    return Authentication::kUnknownKey;
  }

  SealRow& row = arrival.parcel.batch.row;
  row.seal = seal;
  const std::optional<Digest> hash = arrival.key->authenticate(row.seal, signature);
  if (!hash) {
    refuse(Refusal::kForged);
    return Authentication::kForged;
  }
  row.signature.assign(signature.begin(), signature.end());
  arrival.hash = *hash;
  arrival.in_turn = arrival.by_own_route && found->second.take_turn(seal.number);
  return Authentication::kAuthentic;
}

// Null if the key is unknown, or if the store that may hold it cannot be read.
LogKeyPtr Mirror::key_of(WatchedLog& log, const Seal& seal, const Arrival& arrival) {
  for (const auto* keys : {&log.trusted_keys, &log.successor_keys}) {
    if (const auto found = keys->find(seal.key); found != keys->end()) return found->second;
  }
  if (log.stall && feed_.has_unwritten(log.identity)) {
    feed_.note_unwritten(log.identity, arrival);
    return nullptr;
  }
  try {
    if (!log.stored_keys || log.stored_keys->contains(seal.key)) log.open.reset();
    if (!log.stored_keys) log.stored_keys = MirroredLog(options_.out, log.file_stem).list_successors();
    const auto listed = log.stored_keys->find(seal.key);
    if (listed == log.stored_keys->end()) return nullptr;
    std::optional<PublicKeyFile> stored =
        MirroredLog(options_.out, log.file_stem).find_key(listed->second, seal.key);
    if (!stored) return nullptr;
    return log.successor_keys[seal.key] = std::make_shared<LogKey>(std::move(*stored), registry_);
  } catch (const std::exception& error) {
    stall(log, error.what());
    feed_.note_unwritten(log.identity, arrival);
    return nullptr;
  }
}

void Mirror::add(Arrival arrival, Bytes contents) {
  arrival.arrived_at = arrival_clock_.latest();
  enqueue(std::move(arrival), contents);
}

void Mirror::enqueue(Arrival arrival, Bytes contents) {
  wire::Parcel& parcel = arrival.parcel;
  const auto found = logs_.find(parcel.seal().log);
  if (found == logs_.end()) return refuse(Refusal::kUnknownKey);
  WatchedLog& log = found->second;
  if (!parcel.read_contents(contents) || !redactions_are_ordered(parcel, log, registry_))
    return refuse(Refusal::kAltered);
  // Any other may be a copied seal over junk, and is unpacked only if the store turns out to lack it.
  if (arrival.in_turn && !parcel.unpack_records()) return refuse(Refusal::kAltered);

  if (parcel.successor) {
    // A seal that names an unfit successor is kept as evidence. That key counts for nothing.
    KeySuccession succession({}, registry_);
    if (succession.follow(parcel.seal(), *arrival.key, parcel.successor)) {
      parcel.successor.reset();
    } else {
      log.successor_keys[parcel.successor->identity()] = succession.key_for(parcel.seal().next_period());
    }
  }
  pending_bytes_ += parcel.memory_of_records() + contents.size() + 2 * sizeof(Arrival) +
                    parcel.batch.row.signature.size() + 4 * parcel.seal().extensions.encode().size() +
                    arrival.piece.size();
  log.pending.push_back(std::move(arrival));
}

}  // namespace ratchetlog::mirror
