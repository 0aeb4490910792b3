// Which logs and partitions a mirror has, and its regular look at them.
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::kafka {
namespace {

void go_back_to(Mirror::PartitionOffsets& rewinds, std::int32_t partition, std::int64_t offset) {
  std::int64_t& earliest = rewinds.emplace(partition, offset).first->second;
  earliest = std::min(earliest, offset);
}

Micros instant_of(std::filesystem::file_time_type time) {
  const auto since_1970 = std::chrono::file_clock::to_sys(time).time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_1970).count();
}

}  // namespace

Mirror::Mirror(Options options, const sign::Registry& registry, const Clock& clock)
    : options_(std::move(options)), registry_(registry), clock_(clock), key_folder_(options_.keys, registry) {
  read_keys();
  std::error_code error;
  std::filesystem::create_directories(place_file(0).parent_path(), error);
  if (!error && access(options_.out.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw Error("{}: {}", options_.out.string(), error.message());
  if (logs_.empty()) options_.say(options_.keys.string() + " holds no public key yet");
}

std::filesystem::path Mirror::place_file(std::int32_t partition) const {
  return notes_folder(options_.out) / "topics" / options_.topic / std::to_string(partition);
}

void Mirror::read_keys() {
  if (!key_folder_.read(options_.say)) return;
  std::map<Digest, std::map<Digest, LogKeyPtr>> keys_before;
  for (auto& [identity, log] : logs_) keys_before[identity] = std::exchange(log.handed_keys, {});
  for (const auto& [path, entry] : key_folder_.entries()) {
    if (!entry.key) continue;
    WatchedLog& log = logs_[entry.key->log()];
    log.handed_keys[entry.key->identity()] = entry.key;
    if (!log.mirrored.empty()) continue;
    log.name = entry.key->file().name;
    log.mirrored = mirrored_name(entry.key->file());
    log.key_placed_at = instant_of(entry.modified);
  }
  std::erase_if(logs_, [](const auto& entry) { return entry.second.handed_keys.empty(); });
  for (auto& [identity, log] : logs_) {
    const auto identity_of = [](const auto& entry) { return entry.first; };
    if (!std::ranges::equal(log.handed_keys, keys_before[identity], {}, identity_of, identity_of))
      log.has_new_keys = true;
  }
  if (home_of_) set_homes(home_of_);
}

void Mirror::set_homes(std::function<std::int32_t(std::string_view)> home_of) {
  home_of_ = std::move(home_of);
  keys_by_home_.clear();
  for (auto& [identity, log] : logs_) {
    log.home = home_of_(message_key(identity));
    Digest& sum = keys_by_home_[log.home];
    for (const auto& [key, ignored] : log.handed_keys)
      std::ranges::transform(sum, key, sum.begin(), std::bit_xor());
  }
}

std::optional<std::int64_t> Mirror::gain(std::int32_t partition) {
  const ReadingPlace place = ReadingPlace::load(place_file(partition));
  shares_[partition] = {place, place, {.reachable_since = clock_.wall()}};
  if (!place.first_unknown_key) shares_[partition].unknown_keys.emplace();
  // Another mirror may have written to these stores meanwhile.
  for (auto& [identity, log] : logs_) {
    if (log.home != partition) continue;
    log.status.reset();
    log.stored_keys.reset();
  }
  return place.offset;
}

void Mirror::lose(std::int32_t partition) {
  shares_.erase(partition);
  assembler_.forget(partition);
  for (auto& [identity, log] : logs_) {
    if (log.stall) log.stall->offsets.erase(partition);
    if (log.home != partition) continue;
    log.stall.reset();
    log.status.reset();
    log.alarms = {};
  }
}

void Mirror::reach_end(std::int32_t partition, std::int64_t offset) {
  const auto share = shares_.find(partition);
  if (share != shares_.end()) share->second.place.offset = offset;
}

void Mirror::note_ends(const std::optional<PartitionOffsets>& ends, Micros asked_at) {
  for (auto& [partition, share] : shares_) {
    const bool is_reachable = ends && ends->contains(partition);
    if (!std::exchange(share.is_reachable, is_reachable)) share.coverage.reachable_since = asked_at;
    if (!is_reachable) continue;
    // An end that is awaited stays, or a mirror that lags a little would never reach one.
    const std::int64_t end = ends->at(partition);
    if (!share.awaited_end || end <= share.awaited_end->first || end <= share.place.offset)
      share.awaited_end = {end, asked_at};
  }
}

Mirror::PartitionOffsets Mirror::review() {
  try {
    read_keys();
  } catch (const Error& error) {
    options_.say(fmt::format("keeping the keys that were read before: {}", error.what()));
  }
  PartitionOffsets rewinds;
  go_back_for_new_keys(rewinds);
  for (auto& [identity, log] : logs_) go_back_for_stall(log, rewinds);
  for (auto& [partition, offset] : rewinds) {
    Share& share = shares_.at(partition);
    offset = std::min(
        {offset, share.place.offset.value_or(offset),
         assembler_.first_offset(partition, clock_.since_boot() - kLongestAssembly).value_or(offset)});
    share.place.offset = offset;
    share.coverage.reachable_since = clock_.wall();
    assembler_.forget(partition);
  }
  for (auto& [identity, log] : logs_) announce(log);
  return rewinds;
}

// A host may have begun to ship before its key came.
void Mirror::go_back_for_new_keys(PartitionOffsets& rewinds) {
  for (auto& [partition, share] : shares_) {
    ReadingPlace& place = share.place;
    const bool has_new_keys = std::exchange(place.keys, keys_by_home_[partition]) != keys_by_home_[partition];
    if (!has_new_keys || !place.first_unknown_key) continue;
    if (!share.unknown_keys) {
      go_back_to(rewinds, partition, *place.first_unknown_key);
      share.unknown_keys.emplace();
    }
    place.first_unknown_key.reset();
    for (auto each = share.unknown_keys->begin(); each != share.unknown_keys->end();) {
      const auto log = logs_.find(each->first.first);
      if (log != logs_.end() && log->second.handed_keys.contains(each->first.second)) {
        go_back_to(rewinds, partition, each->second);
        each = share.unknown_keys->erase(each);
      } else {
        place.first_unknown_key = std::min(place.first_unknown_key.value_or(each->second), each->second);
        ++each;
      }
    }
  }
}

// It goes back only if the stores open, so one damaged file does not have a partition read over and over.
void Mirror::go_back_for_stall(WatchedLog& log, PartitionOffsets& rewinds) {
  if (!log.stall || clock_.since_boot() < log.stall->retry_at) return;
  log.stall->retry_at = clock_.since_boot() + log.stall->back_off;
  try {
    log.set_status(MirroredLog(options_.out, log.mirrored).survey(log.handed_keys, registry_, clock_.wall()),
                   clock_.wall());
  } catch (const std::exception& error) {
    return stall(log, error.what());
  }
  if (log.stall->offsets.empty() && !log.stall->awaits_parcels) return log.stall.reset();
  log.stall->back_off = std::min(2 * log.stall->back_off, 10 * kMinute);
  log.stall->awaits_parcels = true;
  for (const auto& [partition, offset] : std::exchange(log.stall->offsets, {}))
    go_back_to(rewinds, partition, offset);
}

void Mirror::announce(WatchedLog& log) {
  const auto share = shares_.find(log.home);
  const Coverage* coverage = share != shares_.end() ? &share->second.coverage : nullptr;
  auto alarms = log.judge(coverage, options_.thresholds);
  for (std::size_t kind = 0; kind < alarms.size(); ++kind) {
    if (alarms.at(kind) == log.alarms.at(kind)) continue;
    options_.say(alarms.at(kind).empty()
                     ? fmt::format("cleared: {}: {}", kAlarmNames.at(kind), log.mirrored)
                     : fmt::format("alarm: {}: {}: {}", kAlarmNames.at(kind), log.mirrored, alarms.at(kind)));
  }
  log.alarms = std::move(alarms);
}

std::optional<Micros> Mirror::read_until() const {
  std::optional<Micros> earliest;
  for (const auto& [partition, share] : shares_)
    earliest = std::min(earliest.value_or(share.coverage.read_until), share.coverage.read_until);
  return earliest;
}

}  // namespace ratchetlog::kafka
