// Which logs a mirror has, and its regular look at them.
#include "daemon/mirror/mirror.hpp"

#include "schema/base/file_io.hpp"

namespace ratchetlog::mirror {
namespace {

Micros instant_of(std::filesystem::file_time_type time) {
  const auto since_1970 = std::chrono::file_clock::to_sys(time).time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_1970).count();
}

}  // namespace

Mirror::Mirror(Options options, const sign::Registry& registry, const Clock& clock, Feed& feed)
    : options_(std::move(options)),
      registry_(registry),
      clock_(clock),
      feed_(feed),
      key_folder_(options_.keys, registry) {
  read_keys();
  std::error_code error;
  std::filesystem::create_directories(arrivals_folder_in(options_.out), error);
  if (!error && access(options_.out.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw Error("{}: {}", options_.out.string(), error.message());
  if (!exists(readers_file_in(options_.out))) write_file(readers_file_in(options_.out), {}, 0644);
  if (options_.most_open_logs > 0) open_journal();
  sync_path(mirror_notes_in(options_.out));
  if (logs_.empty()) options_.warn(options_.keys.string() + " holds no public key yet");
}

bool Mirror::read_keys() {
  if (!key_folder_.read(options_.warn)) return false;
  std::map<Digest, std::map<Digest, LogKeyPtr>> keys_before;
  for (auto& [identity, log] : logs_) keys_before[identity] = std::exchange(log.trusted_keys, {});
  for (const auto& [path, entry] : key_folder_.entries()) {
    if (!entry.key) continue;
    WatchedLog& log = logs_[entry.key->log()];
    log.trusted_keys[entry.key->identity()] = entry.key;
    if (!log.open) entry.key->remember_signatures();
    if (!log.file_stem.empty()) continue;
    log.identity = entry.key->log();
    log.name = entry.key->file().name;
    log.file_stem = file_stem_of(entry.key->file());
    log.key_placed_at = instant_of(entry.modified);
  }
  std::vector<WatchedLog*> leaving = uncommitted_logs();
  std::erase_if(leaving, [](const WatchedLog* log) { return !log->trusted_keys.empty(); });
  commit(leaving);
  std::erase_if(logs_, [](const auto& entry) { return entry.second.trusted_keys.empty(); });
  for (auto& [identity, log] : logs_) {
    const auto identity_of = [](const auto& entry) { return entry.first; };
    if (!std::ranges::equal(log.trusted_keys, keys_before[identity], {}, identity_of, identity_of))
      log.has_new_keys = true;
  }
  return true;
}

// Another mirror may have written to its stores meanwhile.
void Mirror::take_over(const Digest& log) {
  WatchedLog& watched = logs_.at(log);
  watched.status.reset();
  watched.stored_keys.reset();
}

void Mirror::hand_over(const Digest& log) {
  WatchedLog& watched = logs_.at(log);
  watched.stall.reset();
  watched.status.reset();
  watched.alarms = {};
}

bool Mirror::reload_keys() {
  try {
    return read_keys();
  } catch (const Error& error) {
    options_.warn(fmt::format("keeping the keys that were read before: {}", error.what()));
    return false;
  }
}

void Mirror::retry_failed_stores() {
  for (auto& [identity, log] : logs_) retry_stalled(log);
}

void Mirror::update_alarms() {
  for (auto& [identity, log] : logs_) update_alarms(log);
}

// Parcels are asked for again only if the stores open, or one damaged file would have them sent over and
// over.
void Mirror::retry_stalled(WatchedLog& log) {
  if (!log.stall || clock_.since_boot() < log.stall->retry_at) return;
  log.stall->retry_at = clock_.since_boot() + log.stall->back_off;
  log.open.reset();
  if (needs_replay(log)) {
    log.stall->back_off = std::min(2 * log.stall->back_off, kMinute);
    feed_.bring_again(log.identity);
    return write({&log}, Check::kNow);
  }
  try {
    log.set_status(MirroredLog(options_.out, log.file_stem)
                       .survey(log.trusted_keys, options_.keeping.accepted, registry_, clock_.wall()),
                   clock_.wall());
  } catch (const std::exception& error) {
    return stall(log, error.what());
  }
  if (!feed_.has_unwritten(log.identity) && !log.stall->awaits_parcels) return log.stall.reset();
  log.stall->back_off = std::min(2 * log.stall->back_off, 10 * kMinute);
  log.stall->awaits_parcels = true;
  feed_.bring_again(log.identity);
}

void Mirror::update_alarms(WatchedLog& log) {
  auto alarms = log.judge(feed_.coverage_of(log.identity), options_.thresholds);
  for (std::size_t kind = 0; kind < alarms.size(); ++kind) {
    if (alarms.at(kind) == log.alarms.at(kind)) continue;
    options_.warn(
        alarms.at(kind).empty()
            ? fmt::format("cleared: {}: {}", kAlarmNames.at(kind), log.file_stem)
            : fmt::format("alarm: {}: {}: {}", kAlarmNames.at(kind), log.file_stem, alarms.at(kind)));
  }
  log.alarms = std::move(alarms);
}

}  // namespace ratchetlog::mirror
