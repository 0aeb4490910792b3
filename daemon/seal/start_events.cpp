#include "daemon/seal/start_events.hpp"

#include "schema/base/calendar.hpp"
#include "version.hpp"

namespace ratchetlog {

std::optional<std::string> why_old_keys_are_kept(const Folder& folder, Host& host) {
  const auto system = host.file_system_keeping_old_blocks(folder.path);
  if (!system) return std::nullopt;
  return fmt::format(
      "secret.key lies on {}, which keeps old blocks, so an intruder may find old keys there and rewrite "
      "their periods; move the log to ext4 or XFS with their defaults",
      *system);
}

std::vector<Event> start_events(const Resumption& state, const StartConditions& found, bool wal_is_blocked,
                                Micros now) {
  std::vector<Event> events{{"started", fmt::format("started version {}", RATCHETLOG_VERSION)}};
  const auto warn = [&](const char* kind, std::string text) {
    events.push_back(Event::warning(kind, std::move(text)));
  };
  const std::optional<Seal>& last = state.last_seal;
  if (last && !last->stops()) {
    warn("recovered",
         fmt::format("recovered from a crash after {}; an unknown number of messages may be lost",
                     format_instant(last->sealed_at)));
  }
  if (state.discontinuity) warn("discontinuity", "discontinuity: " + *state.discontinuity);
  if (last && now < last->sealed_at - kSecond) {
    warn("clock-stepped",
         fmt::format("the clock stepped back: the last seal is dated {}", format_instant(last->sealed_at)));
  }
  if (wal_is_blocked) {
    warn("wal-blocked",
         "a reader keeps the WAL from being emptied; until it lets go, deleting the WAL would undo this run "
         "unnoticed");
  }
  if (found.open_key_mode) {
    warn("key-readable",
         fmt::format("secret.key had the mode {:04o}; whoever has read it can sign for all later "
                     "periods until you run 'ratchetlogctl rekey --fresh'",
                     *found.open_key_mode));
  }
  if (found.old_keys_kept) warn("old-keys-kept", *found.old_keys_kept);
  if (!sign::secrets_are_locked())
    warn("memory-unlocked", "the key could not be locked in memory and may reach swap; raise RLIMIT_MEMLOCK");
  return events;
}

}  // namespace ratchetlog
