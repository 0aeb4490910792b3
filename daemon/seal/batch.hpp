// Messages on their way from the event loop to the sealer.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "daemon/seal/prepared_records.hpp"
#include "schema/log/format/arena.hpp"

namespace ratchetlog {

struct Batch {
  struct Bookmark {
    std::size_t record;  // It takes effect with this one.
    std::string name;
    std::string place;
  };

  std::vector<Record> records;
  std::vector<Bookmark> bookmarks;
  Arena arena;
  bool urgent = false;     // Its period should end as soon as it is sealed.
  std::size_t sealed = 0;  // A threshold or a nearly full disk can split a batch.

  // Last, so that its thread has ended before the records go.
  std::future<PreparedRecords> prepared;

  std::size_t memory() const { return arena.allocated() + records.capacity() * sizeof(Record); }
  std::size_t unsealed() const { return records.size() - sealed; }
};

}  // namespace ratchetlog
