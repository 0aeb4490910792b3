// How much a store may take of its disk and of store.max_size. It is arithmetic on sizes in bytes.
//
// Every change goes into the WAL first, and so does the zeroing of what is pruned. So messages must leave
// room for one batch to pass through the WAL, and no batch may be larger than that room.
#pragma once

#include <cstdint>
#include <optional>

#include "schema/log/format/record.hpp"
#include "schema/store/writer.hpp"

namespace ratchetlog {

struct SpaceBudget {
  std::uint64_t disk_free = 0;
  std::uint64_t reserve_held = 0;
  std::uint64_t reserve_size = 0;
  std::uint64_t main_file = 0;
  std::uint64_t wal_file = 0;
  StoreSize store;
  std::optional<std::uint64_t> max_size;

  // An upper estimate of what the record takes in the store.
  static std::uint64_t cost_of(const Record& record);

  // By how much the main file grows when the WAL is moved into it.
  std::uint64_t pending_growth() const;

  std::uint64_t largest_batch() const;

  // For messages. What pruning has freed inside the store counts as free.
  std::uint64_t room_on_disk() const;
  std::uint64_t room_below_max_size() const;

  // Whether the WAL can grow by this much without the reserve, and within store.max_size.
  bool wal_can_take(std::uint64_t bytes) const;

  bool disk_is_short() const;

  // Whether it is time to empty the WAL, ahead of SQLite's own checkpoints.
  bool wal_is_too_large() const;

  // Whether only a reader explains its size.
  bool wal_is_overgrown() const;

  // As if the WAL had been emptied.
  SpaceBudget without_wal() const;
};

}  // namespace ratchetlog
