#include "daemon/devices/device_tracker.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "daemon/devices/table_file.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kRestatedAtOnce = 1000;

// Even with nothing new to say, the file moves on, so that a start has few seals to read.
constexpr std::int64_t kSealsBetweenSaves = 4096;

}  // namespace

DeviceTracker::DeviceTracker(const Needs& needs, Sealer& sealer)
    : needs_(needs),
      log_(sealer.signer().public_key().log()),
      position_{sealer.head().next.number},
      retry_(needs.loop, [this] { start_scan(); }) {
  recover(sealer);
}

void DeviceTracker::recover(Sealer& sealer) {
  std::optional<SavedDeviceTable> saved = load_device_table(needs_.folder, log_);
  const auto bookmark = sealer.head().bookmarks.find(kDeviceBookmark);
  const std::string mark = bookmark != sealer.head().bookmarks.end() ? bookmark->second : "";
  in_use_ = saved || !mark.empty();
  if (!in_use_) return;

  if (saved) {
    table_ = std::move(saved->table);
    position_ = saved->position;
    saved_seal_ = position_.next_seal;
    absorb(scan_log(sealer, position_));
    if (position_.mark == mark && saved_seal_ <= position_.next_seal) return;
  }
  // An old copy of the store must not undo a revocation or reopen a used key, so the file still counts.
  sealer.note(Event::warning(
      "devices-reread", saved ? "the file 'devices' knows more than the log, which will be told"
                              : "the file 'devices' is missing or damaged; it was made again from the log"));
  table_.forget_statements();
  position_ = {};
  hold_from(0);
  absorb(scan_log(sealer, position_));
}

void DeviceTracker::refresh(std::function<void()> done) {
  awaiting_scan_.push_back(std::move(done));
  if (!retry_.running()) start_scan();
}

void DeviceTracker::start_scan() {
  if (scanning_ || awaiting_scan_.empty()) return;
  scanning_ = true;
  needs_.thread.run_task([start = position_](Pacer& pacer) { return scan_log(pacer.sealer(), start); },
                         [this, served = std::ssize(awaiting_scan_)](const TaskResult<Scan>& scan) {
                           finish_scan(scan, served);
                         });
}

// `served` is how many callers were waiting when the scan began.
void DeviceTracker::finish_scan(const TaskResult<Scan>& result, std::ptrdiff_t served) {
  scanning_ = false;
  if (!std::exchange(scan_has_failed_, !result.ok()) && !result.ok())
    needs_.thread.note(Event::warning("devices-stalled", "devices must wait: " + result.error));
  if (!result.value) return retry_.start(kSecond);

  const Scan& scan = *result.value;
  absorb(scan);
  const std::vector due(awaiting_scan_.begin(), awaiting_scan_.begin() + served);
  awaiting_scan_.erase(awaiting_scan_.begin(), awaiting_scan_.begin() + served);
  for (const auto& callback : due) callback();
  if (!scan.redacted.empty() || scan.pruned_before != restated_before_) restate(scan.pruned_before);
  save_if_due();
  start_scan();
}

void DeviceTracker::absorb(const Scan& scan) {
  const bool has_changes = !scan.found.entries().empty() || !scan.redacted.empty();
  if (has_changes && !unsaved_from_) hold_from(position_.next_seal);
  for (const auto& [id, entry] : scan.found.entries()) table_.merge(entry);
  if (!scan.redacted.empty()) table_.forget_statements(scan.redacted);
  position_ = scan.end;
}

void DeviceTracker::seal(std::vector<Event> events, Answer answer) {
  in_use_ = true;
  const auto write = [events = std::move(events)](Pacer& pacer) {
    const std::string unique = fmt::format("{} {}", pacer.sealer().head().next.number, events.back().text);
    pacer.seal_now(events, {{std::string(kDeviceBookmark),
                             device_mark(sign::Sha256().update(bytes_of(unique)).finish())}});
  };
  needs_.thread.run_task(write, [this, answer = std::move(answer)](const TaskResult<>& sealed) {
    sealed.ok() ? refresh([answer] { answer({}); }) : answer({false, sealed.error});
  });
}

void DeviceTracker::restate(std::int64_t pruned_before) {
  restated_before_.reset();
  if (restating_) return;
  std::vector<Event> events;
  for (const auto& [id, entry] : table_.entries()) {
    if (entry.stated.period < pruned_before && events.size() < kRestatedAtOnce)
      events.push_back({std::string(kDeviceRestated), "restated " + entry.device.line()});
  }
  restating_ = !events.empty();
  if (!restating_) restated_before_ = pruned_before;
  // The scan that follows comes here again, for the rest.
  if (restating_) seal(std::move(events), [this](const Outcome&) { restating_ = false; });
}

void DeviceTracker::follow(const SealingProgress& progress) {
  period_ = progress.period;
  if (!in_use_) position_.next_seal = progress.seals;
  // Requests ask for their own scan. This one is for prunes, redactions and the ends of periods.
  const std::int64_t other_seals = progress.seals - static_cast<std::int64_t>(progress.batches_sealed);
  if (std::exchange(other_seals_, other_seals) != other_seals && in_use_) refresh([] {});
}

void DeviceTracker::hold_from(std::optional<std::int64_t> seal) {
  unsaved_from_ = seal;
  if (seal) {
    needs_.holds.try_emplace(std::string(kDeviceBookmark), PruneHold{*seal});
  } else {
    needs_.holds.erase(std::string(kDeviceBookmark));
  }
}

// At most once a period, as the file holds every device.
void DeviceTracker::save_if_due() {
  if (saving_ || saved_in_period_ == period_) return;
  if (!unsaved_from_ && position_.next_seal - saved_seal_ < kSealsBetweenSaves) return;
  saving_ = true;
  saved_in_period_ = period_;
  const auto write = [&folder = needs_.folder, &host = needs_.host,
                      text = device_table_text(log_, table_, position_)](Pacer&) {
    save_device_table(folder, host, text);
  };
  needs_.thread.run_task(
      write, [this, seal = position_.next_seal,
              was_unsaved = std::exchange(unsaved_from_, std::nullopt)](const TaskResult<>& saved) {
        saving_ = false;
        if (saved.ok()) saved_seal_ = seal;
        const auto still_unsaved = saved.ok() || !was_unsaved ? unsaved_from_ : was_unsaved;
        hold_from(std::nullopt);
        hold_from(still_unsaved);
        save_if_due();
      });
}

void DeviceTracker::finish(Sealer& sealer) {
  if (!in_use_) return;
  try {
    absorb(scan_log(sealer, position_));
    save_device_table(needs_.folder, needs_.host, device_table_text(log_, table_, position_));
  } catch (const std::exception&) {
    // The next start reads the log from further back.
  }
}

}  // namespace ratchetlog
