#include "daemon/pipeline/heap_trimmer.hpp"

#include <malloc.h>

namespace ratchetlog {
namespace {

constexpr std::size_t kBusyBatchMemory = 128 << 10;
constexpr Micros kCalmAfter = kSecond;

}  // namespace

void HeapTrimmer::set_policy() {
  mallopt(M_ARENA_MAX, 1);  // malloc_trim cannot shorten any arena but the first.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

void HeapTrimmer::note_batch(std::size_t memory) {
  if (memory >= kBusyBatchMemory) due_ = clock_.since_boot() + kCalmAfter;
}

std::optional<Micros> HeapTrimmer::trim_if_due(Sealer& sealer) {
  const Micros now = clock_.since_boot();
  if (std::exchange(period_, sealer.signer().period()) != sealer.signer().period() && !due_)
    due_ = now + kCalmAfter;
  if (!due_) return std::nullopt;
  if (now < *due_) return *due_ - now;

  due_.reset();
  sqlite3_db_release_memory(sealer.store().database().get());
  malloc_trim(0);
  return std::nullopt;
}

}  // namespace ratchetlog
