// Keeps a log writable as its disk fills: it admits only the messages that fit, empties the WAL in time, and
// spends the reserve on all other writes. Its calls throw Error.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "daemon/seal/disk_reserve.hpp"
#include "daemon/seal/sealer.hpp"
#include "daemon/seal/space_budget.hpp"
#include "schema/store/removal.hpp"

namespace ratchetlog {

class SpaceManager {
 public:
  SpaceManager(Sealer& sealer, const Folder& folder, Host& host, std::optional<std::uint64_t> max_size);

  void set_max_size(std::optional<std::uint64_t> max_size) { max_size_ = max_size; }

  // Makes room for the first of these records, and returns for how many. Throws, with the cause, if for none.
  std::size_t admit(std::span<const Record> records);

  // Whether admit() threw the last time.
  bool is_out_of_room() const { return is_out_of_room_; }

  // For what must be written even on a full disk. `work` may run more than once.
  void write(const std::function<void()>& work);

  // The same, for work that also empties the WAL.
  void write_and_checkpoint(const std::function<void()>& work);

  // One step of the prune that the log has announced. False if nothing was left.
  bool prune_some(PruneLimit limit);

  // An archive on this disk failed with this much free, or with nothing, none did. Until the next attempt,
  // paused intake leaves alone any room that is added.
  void set_archive_failed_at(std::optional<std::uint64_t> free) { archive_failed_at_ = free; }

  // Empties the WAL if that is due, and refills the reserve. Call it after writes.
  void tend();

  // Whether a reader has kept the WAL from being emptied for so long that it matters.
  bool wal_is_blocked() const { return wal_is_blocked_; }

 private:
  SpaceBudget measure();
  [[nodiscard]] bool empty_wal(const SpaceBudget& space, Micros timeout, WalFile wal);
  [[noreturn]] void fail_for_reader(const SpaceBudget& space);
  void warn_of_reader(const SpaceBudget& space);

  Sealer& sealer_;
  Folder folder_;
  Host& host_;
  DiskReserve reserve_;
  std::optional<std::uint64_t> max_size_;
  std::optional<std::uint64_t> archive_failed_at_;
  bool is_out_of_room_ = false;
  bool wal_is_blocked_ = false;
};

}  // namespace ratchetlog
