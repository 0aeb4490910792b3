#include "daemon/seal/space_manager.hpp"

#include <algorithm>

#include "schema/base/file_io.hpp"
#include "schema/store/removal.hpp"

namespace ratchetlog {
namespace {

// Below this the store counts as full, or it would creep to its limit a commit a message.
constexpr std::uint64_t kLeastRoom = 16 << 10;

// A WAL that holds an event and a closing seal.
constexpr std::uint64_t kSmallWal = 128 << 10;

// Long enough for the daemon's own readers, whose transactions are short.
constexpr Micros kWaitForOwnReaders = 200 * kMillisecond;

std::uint64_t room_in(const SpaceBudget& space) {
  const std::uint64_t room = std::min(space.room_on_disk(), space.room_below_max_size());
  return room >= kLeastRoom ? room : 0;
}

}  // namespace

SpaceManager::SpaceManager(Sealer& sealer, const Folder& folder, Host& host,
                           std::optional<std::uint64_t> max_size)
    : sealer_(sealer), folder_(folder), host_(host), reserve_(folder, host), max_size_(max_size) {}

SpaceBudget SpaceManager::measure() {
  return {.disk_free = host_.space(folder_.path).free,
          .reserve_held = reserve_.held(),
          .reserve_size = reserve_.full_size(),
          .main_file = size_of_file(folder_.store()),
          .wal_file = size_of_file(folder_.wal()),
          .store = sealer_.store().size(),
          .max_size = max_size_};
}

std::size_t SpaceManager::admit(std::span<const Record> records) {
  SpaceBudget space = measure();
  std::uint64_t bytes = 0;
  const auto count_within = [&](std::uint64_t room) {
    std::size_t count = 0;
    for (bytes = 0; count < records.size(); ++count) {
      const std::uint64_t total = bytes + SpaceBudget::cost_of(records[count]);
      if (total > room || (count > 0 && total > space.largest_batch())) break;
      bytes = total;
    }
    return count;
  };

  const bool was_out_of_room = std::exchange(is_out_of_room_, true);
  if (was_out_of_room && archive_failed_at_ && space.disk_free > *archive_failed_at_ + kSmallWal)
    throw Error("the disk is nearly full, and the archive that is due comes first");

  std::size_t count = count_within(UINT64_MAX);
  if (bytes > room_in(space) || !space.wal_can_take(bytes)) {
    const bool is_emptied = empty_wal(space, wal_is_blocked_ ? 0 : kWaitForOwnReaders, WalFile::kTruncate);
    space = measure();
    const bool wal_is_to_blame = !is_emptied && count_within(room_in(space.without_wal())) > 0;
    // While the WAL only grows, room inside the store is no use.
    if (!is_emptied && !space.wal_can_take(space.largest_batch())) space.store.reusable = 0;
    count = count_within(room_in(space));
    if (count == 0 && wal_is_to_blame) fail_for_reader(space);
    if (count == 0) {
      const bool at_limit = space.room_below_max_size() < space.room_on_disk();
      throw Error("{}", at_limit ? "the store has reached store.max_size" : "the disk is nearly full");
    }
    reserve_.make_free(bytes + kSmallWal);
  }
  is_out_of_room_ = false;
  return count;
}

void SpaceManager::write(const std::function<void()>& work) {
  try {
    return work();
  } catch (const Error&) {
    if (host_.space(folder_.path).free >= DiskReserve::kOneWrite) throw;
  }
  // If the WAL took all of the reserve, it could never be emptied.
  const std::uint64_t growth = measure().pending_growth();
  try {
    reserve_.retry_with_room(work, growth > 0 && growth <= reserve_.held() ? growth + kLeastRoom : 0);
  } catch (const Error&) {
    tend();
    throw;
  }
}

void SpaceManager::write_and_checkpoint(const std::function<void()>& work) {
  reserve_.make_free(measure().pending_growth() + DiskReserve::kOneWrite);
  reserve_.retry_with_room(work);
  tend();
}

bool SpaceManager::prune_some(PruneLimit limit) {
  const SpaceBudget space = measure();
  if (!space.wal_can_take(2 * space.largest_batch()) &&
      !empty_wal(space, kWaitForOwnReaders, WalFile::kTruncate)) {
    fail_for_reader(space);
  }
  bool has_pruned = false;
  write([&] { has_pruned = ratchetlog::prune_some(sealer_.store(), limit, space.largest_batch() / 4); });
  tend();
  return has_pruned;
}

void SpaceManager::tend() {
  try {
    const SpaceBudget space = measure();
    const bool is_too_large = space.wal_is_too_large();
    if (is_too_large || space.disk_is_short() || wal_is_blocked_) {
      const WalFile wal = is_too_large || space.wal_file > kSmallWal ? WalFile::kTruncate : WalFile::kReuse;
      if (!empty_wal(space, 0, wal) && space.wal_is_overgrown()) warn_of_reader(space);
    } else if (host_.allows_background_writes()) {
      sealer_.store().copy_wal_ahead();
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the write that this leaves no room for says why.
  }
  reserve_.refill();
}

bool SpaceManager::empty_wal(const SpaceBudget& space, Micros timeout, WalFile wal) {
  // An attempt that cannot succeed would use up what closing seals need.
  if (space.pending_growth() > space.disk_free + space.reserve_held) throw Error("the disk is full");
  bool is_emptied = false;
  reserve_.make_free(space.pending_growth());
  reserve_.retry_with_room([&] { is_emptied = sealer_.store().checkpoint(timeout, wal); });
  if (is_emptied && std::exchange(wal_is_blocked_, false))
    sealer_.note({"wal-emptied", "the WAL has been emptied"});
  return is_emptied;
}

void SpaceManager::warn_of_reader(const SpaceBudget& space) {
  if (std::exchange(wal_is_blocked_, true)) return;
  sealer_.note(Event::warning(
      "wal-blocked", fmt::format("a reader of the store keeps the WAL from being emptied; it has {} KiB, and "
                                 "grows until that reader ends its transaction",
                                 space.wal_file >> 10)));
}

void SpaceManager::fail_for_reader(const SpaceBudget& space) {
  warn_of_reader(space);
  throw Error("a reader of the store keeps the WAL from being emptied, and the WAL has no room to grow");
}

}  // namespace ratchetlog
