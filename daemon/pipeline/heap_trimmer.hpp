// Freed memory stays in the heap while the daemon is busy, and goes back to the kernel once it is calm.
// Left to itself, malloc would return and refault megabytes for every batch, and keep the last of them for
// good.
#pragma once

#include "daemon/seal/sealer.hpp"

namespace ratchetlog {

class HeapTrimmer {
 public:
  // For the whole process, before it starts any thread.
  static void set_policy();

  void note_batch(std::size_t memory);

  // Gives memory back after a burst, and once a period for all else. Returns how soon to call again, if at
  // all.
  std::optional<Micros> trim_if_due(Sealer& sealer);

 private:
  Clock clock_;
  std::optional<Micros> due_;
  std::int64_t period_ = 0;
};

}  // namespace ratchetlog
