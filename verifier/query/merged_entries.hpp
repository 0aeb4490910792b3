// The entries of several logs as one sequence, by time. Each log keeps its own order, whatever its times say.
#pragma once

#include <deque>

#include "verifier/query/entry_stream.hpp"

namespace ratchetlog {

class MergedEntries {
 public:
  enum class Order { kOldestFirst, kNewestFirst };

  MergedEntries(TimeKind time, Order order) : time_(time), order_(order) {}

  // Only before the first next(). `produce` gives one log's entries in that order, on a thread of its own.
  void add(std::function<void(const FoundSink&)> produce) { streams_.emplace_back(std::move(produce)); }

  // Valid until the next call, and null at the end.
  const KeptEntry* next();

 private:
  struct Head {
    Micros time;
    std::size_t stream;
    const KeptEntry* entry;
  };

  TimeKind time_;
  Order order_;
  std::deque<EntryStream> streams_;
  std::vector<Head> heads_;  // A heap.
  std::optional<std::size_t> taken_from_;
};

}  // namespace ratchetlog
