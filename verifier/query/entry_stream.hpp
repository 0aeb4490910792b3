// A check pushes its entries, but a merge of logs and a query in SQL must pull them. A thread bridges the
// two.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "verifier/query/kept_entry.hpp"

namespace ratchetlog {

// Holds a few megabytes at most.
class EntryStream {
 public:
  // `produce` runs on a new thread.
  explicit EntryStream(std::function<void(const FoundSink&)> produce);
  EntryStream(const EntryStream&) = delete;
  EntryStream& operator=(const EntryStream&) = delete;

  // Drops whatever `produce` still hands out, and waits until it returns.
  ~EntryStream();

  // Valid until the next call, and null at the end. Throws what `produce` threw, after what came before that.
  const KeptEntry* next();

 private:
  struct Chunk {
    std::vector<KeptEntry> slots;
    std::size_t used = 0;
    std::size_t bytes = 0;
  };

  void run(const std::function<void(const FoundSink&)>& produce);
  void hand_over();

  Chunk filling_;  // The producer's.
  Chunk reading_;  // The consumer's.
  std::size_t place_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Chunk waiting_;
  bool has_ended_ = false;
  bool is_abandoned_ = false;
  std::exception_ptr failure_;

  std::thread thread_;
};

}  // namespace ratchetlog
