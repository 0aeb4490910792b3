#include "daemon/seal/space_budget.hpp"

#include <algorithm>

namespace ratchetlog {
namespace {

// A row's other columns and its leaf hash.
constexpr std::uint64_t kRowOverhead = 128;
constexpr std::uint64_t kHalfPage = 4096;

// The pages that any commit rewrites.
constexpr std::uint64_t kCommitOverhead = 48 << 10;

// Messages leave this much free besides the reserve, for the small files of the log's folder.
constexpr std::uint64_t kLeftFree = 512 << 10;

constexpr std::uint64_t kLargestWalShare = 16 << 20;

std::uint64_t excess_over(std::uint64_t bytes, std::uint64_t limit) { return bytes - std::min(bytes, limit); }

// The part of store.max_size that the main file leaves to the WAL.
std::uint64_t wal_share_of(std::uint64_t max_size) { return std::min(kLargestWalShare, max_size / 4); }

}  // namespace

// The larger the rows, the more of each page stays empty: up to half.
std::uint64_t SpaceBudget::cost_of(const Record& record) {
  const std::uint64_t row = record.raw.size() + record.sd.size() + record.peer.size() + kRowOverhead;
  return row + std::min(row * row / kHalfPage, kHalfPage);
}

std::uint64_t SpaceBudget::pending_growth() const { return excess_over(store.bytes, main_file); }

std::uint64_t SpaceBudget::largest_batch() const {
  return std::min(reserve_size / 3, max_size ? wal_share_of(*max_size) / 2 : UINT64_MAX);
}

std::uint64_t SpaceBudget::room_on_disk() const {
  const std::uint64_t spare = excess_over(disk_free + reserve_held, pending_growth());
  // Until the WAL is emptied, a batch is on the disk twice.
  return std::min(excess_over(spare + store.reusable, reserve_size + kLeftFree),
                  excess_over(spare, kCommitOverhead) / 2);
}

std::uint64_t SpaceBudget::room_below_max_size() const {
  if (!max_size) return UINT64_MAX;
  const std::uint64_t share = wal_share_of(*max_size);
  const std::uint64_t in_store = excess_over(*max_size + store.reusable, store.bytes + share);
  // An empty WAL takes any one batch, or a record that is larger than its share could never be stored.
  if (wal_file == 0) return in_store;
  const std::uint64_t wal = wal_file + kCommitOverhead;
  return std::min(in_store, std::max(excess_over(share, wal), excess_over(*max_size, store.bytes + wal) / 2));
}

bool SpaceBudget::wal_can_take(std::uint64_t bytes) const {
  return disk_free >= pending_growth() + bytes + kLeftFree &&
         store.bytes + wal_file + bytes + kCommitOverhead <= max_size.value_or(UINT64_MAX);
}

bool SpaceBudget::disk_is_short() const { return reserve_held < reserve_size || disk_free < kLeftFree / 2; }

// If another program fills the disk, the reserve alone must be enough to empty the WAL.
bool SpaceBudget::wal_is_too_large() const {
  return pending_growth() > reserve_size / 2 || wal_file > reserve_size ||
         (wal_file > 0 && store.bytes + wal_file + 2 * kCommitOverhead > max_size.value_or(UINT64_MAX));
}

bool SpaceBudget::wal_is_overgrown() const {
  return wal_file > std::min(2 * reserve_size, max_size.value_or(UINT64_MAX) / 2);
}

SpaceBudget SpaceBudget::without_wal() const {
  SpaceBudget after = *this;
  after.disk_free += excess_over(wal_file, pending_growth());
  after.main_file += pending_growth();
  after.wal_file = 0;
  return after;
}

}  // namespace ratchetlog
