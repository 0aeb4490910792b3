#include "daemon/mirror/kafka/topic_feed.hpp"

#include "daemon/mirror/metrics.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog::kafka {
namespace {

// A host that died in the middle of a parcel must not hold back a partition's saved offset for good.
constexpr Micros kLongestAssembly = kHour;

constexpr std::size_t kMaxUnknownKeys = 4096;

void keep_earliest(TopicFeed::PartitionOffsets& offsets, std::int32_t partition, std::int64_t offset) {
  std::int64_t& earliest = offsets.emplace(partition, offset).first->second;
  earliest = std::min(earliest, offset);
}

void hold_back(std::optional<std::int64_t>& offset, std::optional<std::int64_t> limit) {
  if (offset && limit) offset = std::min(*offset, *limit);
}

}  // namespace

TopicFeed::TopicFeed(const std::string& topic, mirror::Mirror::Options options,
                     const sign::Registry& registry, const Clock& clock)
    : clock_(clock),
      mirror_(std::move(options), registry, clock, *this),
      progress_folder_(mirror_notes_in(mirror_.options().out) / "topics" / topic) {
  std::error_code error;
  std::filesystem::create_directories(progress_folder_, error);
  if (error) throw Error("{}: {}", mirror_.options().out.string(), error.message());
}

void TopicFeed::set_homes(std::function<std::int32_t(std::string_view)> partition_of) {
  partition_of_ = std::move(partition_of);
  find_homes();
}

void TopicFeed::find_homes() {
  homes_.clear();
  keys_by_home_.clear();
  std::erase_if(unwritten_, [&](const auto& entry) { return !mirror_.logs().contains(entry.first); });
  if (!partition_of_) return;
  for (const auto& [identity, log] : mirror_.logs()) {
    homes_[identity] = partition_of_(wire::message_key(identity));
    Digest& sum = keys_by_home_[homes_[identity]];
    for (const auto& [key, ignored] : log.trusted_keys)
      std::ranges::transform(sum, key, sum.begin(), std::bit_xor());
  }
}

// -1 for a log without a key.
std::int32_t TopicFeed::home_of(const Digest& log) const {
  const auto found = homes_.find(log);
  return found != homes_.end() ? found->second : -1;
}

std::optional<std::int64_t> TopicFeed::gain(std::int32_t partition) {
  const PartitionProgress saved = PartitionProgress::load(progress_folder_ / std::to_string(partition));
  owned_[partition] = {saved, saved, {.reachable_since = clock_.wall()}};
  if (!saved.first_unknown_key) owned_[partition].unknown_keys.emplace();
  for (const auto& [log, home] : homes_) {
    if (home == partition) mirror_.take_over(log);
  }
  return saved.offset;
}

void TopicFeed::lose(std::int32_t partition) {
  owned_.erase(partition);
  assembler_.forget(partition);
  for (auto& [log, offsets] : unwritten_) offsets.erase(partition);
  std::erase_if(unwritten_,
                [&](const auto& entry) { return entry.second.empty() || home_of(entry.first) == partition; });
  for (const auto& [log, home] : homes_) {
    if (home == partition) mirror_.hand_over(log);
  }
}

void TopicFeed::take(std::int32_t partition, std::int64_t offset, Bytes message) {
  const auto owned = owned_.find(partition);
  if (owned == owned_.end()) return;
  owned->second.progress.offset = offset + 1;

  const std::optional<wire::Piece> piece = wire::Piece::decode(message);
  if (!piece) return refuse_unreadable(message);
  if (piece->seal) return take_seal({partition, offset}, *piece);

  auto completed = assembler_.add(partition, message, *piece);
  if (!completed) return mirror_.refuse(mirror::Refusal::kStray);
  for (Assembler::Assembly& each : *completed) mirror_.add(std::move(each.arrival), each.contents);
}

// Anyone may have written the format's version, so a newer one must not stop the mirror.
void TopicFeed::refuse_unreadable(Bytes message) {
  const std::optional<std::string> newer = newer_format_in(text_of(message), "piece");
  if (newer && clock_.since_boot() >= newer_format_quiet_until_) {
    newer_format_quiet_until_ = clock_.since_boot() + 10 * kMinute;
    mirror_.options().warn(
        fmt::format("passing over messages: {}, and then run 'reship' on their host", *newer));
  }
  mirror_.refuse(newer ? mirror::Refusal::kNewerFormat : mirror::Refusal::kMalformed);
}

void TopicFeed::take_seal(MessagePosition position, const wire::Piece& piece) {
  using Authentication = mirror::Mirror::Authentication;
  const Seal& seal = piece.seal.value();
  mirror::Arrival arrival{.origin = position, .by_own_route = position.partition == home_of(seal.log)};
  const Authentication result = mirror_.authenticate(arrival, seal, piece.signature);
  if (result == Authentication::kUnknownKey) note_unknown_key(position, seal);
  if (result != Authentication::kAuthentic) return;
  if (!piece.next) return mirror_.add(std::move(arrival), piece.contents);
  assembler_.begin(
      {position, std::move(arrival), to_buffer(piece.contents), *piece.next, clock_.since_boot()});
}

void TopicFeed::note_unknown_key(MessagePosition position, const Seal& seal) {
  OwnedPartition& owned = owned_.at(position.partition);
  std::optional<std::int64_t>& first = owned.progress.first_unknown_key;
  first = std::min(first.value_or(position.offset), position.offset);
  if (!owned.unknown_keys) return;
  owned.unknown_keys->emplace(std::pair(seal.log, seal.key), position.offset);
  if (owned.unknown_keys->size() > kMaxUnknownKeys) owned.unknown_keys.reset();
}

void TopicFeed::reach_end(std::int32_t partition, std::int64_t offset) {
  const auto owned = owned_.find(partition);
  if (owned != owned_.end()) owned->second.progress.offset = offset;
}

std::optional<std::int64_t> TopicFeed::first_unfinished(std::int32_t partition) const {
  return assembler_.first_offset(partition, clock_.since_boot() - kLongestAssembly);
}

TopicFeed::PartitionOffsets TopicFeed::flush() {
  mirror_.flush();

  PartitionOffsets moved;
  for (auto& [partition, owned] : owned_) {
    if (owned.awaited_end && owned.progress.offset.value_or(0) >= owned.awaited_end->first) {
      owned.coverage.read_until = owned.awaited_end->second;
      owned.awaited_end.reset();
    }
    PartitionProgress stored = owned.progress;
    hold_back(stored.offset, first_unfinished(partition));
    for (const auto& [log, offsets] : unwritten_) {
      if (offsets.contains(partition)) hold_back(stored.offset, offsets.at(partition));
    }
    if (stored == owned.saved) continue;
    try {
      stored.save(progress_folder_ / std::to_string(partition));
      owned.saved = stored;
      if (stored.offset) moved[partition] = *stored.offset;
    } catch (const Error&) {
      // The old offset is as safe, and the stores raise the alarm.
    }
  }
  return moved;
}

void TopicFeed::note_ends(const std::optional<PartitionOffsets>& ends, Micros asked_at) {
  for (auto& [partition, owned] : owned_) {
    const bool is_reachable = ends && ends->contains(partition);
    if (!std::exchange(owned.is_reachable, is_reachable)) owned.coverage.reachable_since = asked_at;
    if (!is_reachable) continue;
    // An end that is awaited stays, or a mirror that lags a little would never reach one.
    const std::int64_t end = ends->at(partition);
    if (!owned.awaited_end || end <= owned.awaited_end->first || end <= owned.progress.offset)
      owned.awaited_end = {end, asked_at};
  }
}

TopicFeed::PartitionOffsets TopicFeed::review() {
  if (mirror_.reload_keys()) find_homes();
  for (auto& [partition, owned] : owned_) rewind_for_new_keys(partition, owned);
  mirror_.retry_failed_stores();
  for (auto& [partition, offset] : rewinds_) {
    OwnedPartition& owned = owned_.at(partition);
    offset = std::min(
        {offset, owned.progress.offset.value_or(offset), first_unfinished(partition).value_or(offset)});
    owned.progress.offset = offset;
    owned.coverage.reachable_since = clock_.wall();
    assembler_.forget(partition);
  }
  mirror_.update_alarms();
  return std::exchange(rewinds_, {});
}

// A host may have begun to ship before its key came.
void TopicFeed::rewind_for_new_keys(std::int32_t partition, OwnedPartition& owned) {
  PartitionProgress& progress = owned.progress;
  const bool has_new_keys =
      std::exchange(progress.keys, keys_by_home_[partition]) != keys_by_home_[partition];
  if (!has_new_keys || !progress.first_unknown_key) return;
  if (!owned.unknown_keys) {
    keep_earliest(rewinds_, partition, *progress.first_unknown_key);
    owned.unknown_keys.emplace();
  }
  progress.first_unknown_key.reset();
  for (auto each = owned.unknown_keys->begin(); each != owned.unknown_keys->end();) {
    const auto log = mirror_.logs().find(each->first.first);
    if (log != mirror_.logs().end() && log->second.trusted_keys.contains(each->first.second)) {
      keep_earliest(rewinds_, partition, each->second);
      each = owned.unknown_keys->erase(each);
    } else {
      progress.first_unknown_key = std::min(progress.first_unknown_key.value_or(each->second), each->second);
      ++each;
    }
  }
}

std::optional<mirror::Coverage> TopicFeed::coverage_of(const Digest& log) const {
  const auto owned = owned_.find(home_of(log));
  return owned != owned_.end() ? std::optional(owned->second.coverage) : std::nullopt;
}

void TopicFeed::note_unwritten(const Digest& log, const mirror::Arrival& arrival) {
  const auto position = std::any_cast<MessagePosition>(arrival.origin);
  if (owned_.contains(position.partition))
    keep_earliest(unwritten_[log], position.partition, position.offset);
}

void TopicFeed::bring_again(const Digest& log) {
  for (const auto& [partition, offset] : unwritten_[log]) keep_earliest(rewinds_, partition, offset);
  unwritten_.erase(log);
}

std::optional<Micros> TopicFeed::read_until() const {
  std::optional<Micros> earliest;
  for (const auto& [partition, owned] : owned_)
    earliest = std::min(earliest.value_or(owned.coverage.read_until), owned.coverage.read_until);
  return earliest;
}

std::string TopicFeed::metrics(bool broker_answers) const {
  MetricsPage page("ratchetlog_mirror_");
  page.add("broker_up", "1 if the broker answered when last asked.", broker_answers ? 1 : 0);
  page.begin("read_until_timestamp_seconds", "All that its partitions held at this time has been read.");
  if (const auto time = read_until()) page.sample(*time / kSecond);
  mirror::add_metrics(page, mirror_);
  return page.text();
}

}  // namespace ratchetlog::kafka
