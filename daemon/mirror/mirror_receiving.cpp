// From a message to a parcel that waits to be written.
#include "daemon/mirror/mirror.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog::kafka {
namespace {

constexpr std::size_t kMaxStrangers = 4096;

bool redactions_are_ordered(const Parcel& parcel, const WatchedLog& log, const sign::Registry& registry) {
  if (parcel.batch.redactions.empty()) return true;
  std::vector<LogKeyPtr> handed;
  handed.reserve(log.handed_keys.size());
  for (const auto& [identity, key] : log.handed_keys) handed.push_back(key);
  return KeySuccession(std::move(handed), registry).allows(parcel.batch.redactions, parcel.seal());
}

}  // namespace

void Mirror::take(std::int32_t partition, std::int64_t offset, Bytes message) {
  const auto share = shares_.find(partition);
  if (share == shares_.end()) return;
  share->second.place.offset = offset + 1;

  const std::optional<Piece> piece = Piece::decode(message);
  if (!piece) return refuse_unreadable(message);
  if (piece->seal) return take_seal({.partition = partition, .offset = offset}, *piece);

  auto completed = assembler_.add(partition, message, *piece);
  if (!completed) return refuse(Refusal::kStray);
  for (Assembler::Assembly& each : *completed) take_parcel(std::move(each.arrival), each.contents);
}

// Anyone may have written the title, so a newer one must not stop the mirror.
void Mirror::refuse_unreadable(Bytes message) {
  const std::optional<std::string> newer = newer_format_in(text_of(message), "piece");
  if (newer && clock_.since_boot() >= newer_quiet_until_) {
    newer_quiet_until_ = clock_.since_boot() + 10 * kMinute;
    options_.say(fmt::format("passing over messages: {}, and then run 'reship' on their host", *newer));
  }
  refuse(newer ? Refusal::kNewerFormat : Refusal::kMalformed);
}

void Mirror::take_seal(Arrival arrival, const Piece& piece) {
  const auto found = logs_.find(piece.seal->log);
  arrival.key = found != logs_.end() ? key_of(found->second, *piece.seal) : nullptr;
  if (!arrival.key) {
    Share& share = shares_.at(arrival.partition);
    share.place.first_unknown_key =
        std::min(share.place.first_unknown_key.value_or(arrival.offset), arrival.offset);
    if (share.unknown_keys)
      share.unknown_keys->emplace(std::pair(piece.seal->log, piece.seal->key), arrival.offset);
    if (share.unknown_keys && share.unknown_keys->size() > kMaxStrangers) share.unknown_keys.reset();
    if (clock_.since_boot() >= unknown_keys_quiet_until_) {
      unknown_keys_quiet_until_ = clock_.since_boot() + 10 * kMinute;
      options_.say(fmt::format("passing over seals that name the key {}, until it is in {}",
                               to_hex(piece.seal->key), options_.keys.string()));
    }
    return refuse(Refusal::kUnknownKey);
  }

  WatchedLog& log = found->second;
  SealRow& row = arrival.parcel.batch.row;
  row.seal = *piece.seal;
  const std::optional<Digest> hash = arrival.key->authenticate(row.seal, piece.signature);
  if (!hash) return refuse(Refusal::kForged);
  row.signature.assign(piece.signature.begin(), piece.signature.end());
  arrival.hash = *hash;
  arrival.at_home = arrival.partition == log.home;

  arrival.in_turn = arrival.at_home && log.take_turn(row.seal.number);
  if (!piece.next) return take_parcel(std::move(arrival), piece.contents);
  assembler_.begin({std::move(arrival), to_buffer(piece.contents), *piece.next, clock_.since_boot()});
}

LogKeyPtr Mirror::key_of(WatchedLog& log, const Seal& seal) {
  for (const auto* keys : {&log.handed_keys, &log.named_keys}) {
    if (const auto found = keys->find(seal.key); found != keys->end()) return found->second;
  }
  // This message will be read again.
  if (log.stall && log.stall->offsets.contains(log.home)) return nullptr;
  try {
    if (!log.stored_keys) log.stored_keys = MirroredLog(options_.out, log.mirrored).list_successors();
    const auto listed = log.stored_keys->find(seal.key);
    if (listed == log.stored_keys->end()) return nullptr;
    std::optional<PublicKeyFile> stored =
        MirroredLog(options_.out, log.mirrored).find_key(listed->second, seal.key);
    if (!stored) return nullptr;
    return log.named_keys[seal.key] = std::make_shared<LogKey>(std::move(*stored), registry_);
  } catch (const std::exception& error) {
    stall(log, error.what());
    for (const auto& [partition, share] : shares_) {
      if (partition == log.home && share.place.offset)
        log.stall->offsets.emplace(partition, *share.place.offset - 1);
    }
    return nullptr;
  }
}

void Mirror::take_parcel(Arrival arrival, Bytes contents) {
  Parcel& parcel = arrival.parcel;
  const auto found = logs_.find(parcel.seal().log);
  if (found == logs_.end()) return refuse(Refusal::kUnknownKey);
  WatchedLog& log = found->second;
  if (!parcel.read_contents(contents) || !redactions_are_ordered(parcel, log, registry_))
    return refuse(Refusal::kAltered);
  // Any other may be a copied seal over junk, and is unpacked only if the shelf turns out to lack it.
  if (arrival.in_turn && !parcel.unpack_records()) return refuse(Refusal::kAltered);

  if (parcel.successor) {
    // A seal that names an unfit successor is kept as evidence. That key counts for nothing.
    KeySuccession succession({}, registry_);
    if (succession.follow(parcel.seal(), *arrival.key, parcel.successor)) {
      parcel.successor.reset();
    } else {
      log.named_keys[parcel.successor->identity()] = succession.key_for(parcel.seal().next_period());
    }
  }
  pending_bytes_ += parcel.memory_of_records() + contents.size() + 2 * sizeof(Arrival) +
                    parcel.batch.row.signature.size() + 4 * parcel.seal().extensions.encode().size();
  log.pending.push_back(std::move(arrival));
}

}  // namespace ratchetlog::kafka
