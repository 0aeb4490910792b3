#include "daemon/seal/disk_reserve.hpp"

#include <fcntl.h>

#include <algorithm>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

// With the default scheme, a week of closing seals takes under 4 MiB. The rest is for moving a full WAL into
// the main file, and for pruning the largest batch.
constexpr std::uint64_t kLargestReserve = 16 << 20;

// Another program can take what is released, so that starts small.
constexpr std::uint64_t kFirstRelease = 16 << 10;

constexpr std::uint64_t kDiskBlock = 4096;

}  // namespace

DiskReserve::DiskReserve(Folder folder, Host& host)
    : folder_(std::move(folder)),
      host_(host),
      full_size_(std::min(kLargestReserve, host.space(folder_.path).capacity / 6 / kDiskBlock * kDiskBlock)) {
}

std::uint64_t DiskReserve::held() const { return size_of_file(folder_.reserve()); }

void DiskReserve::make_free(std::uint64_t bytes) {
  if (const std::uint64_t free = free_on_disk(); free < bytes) release(bytes - free, 0);
}

void DiskReserve::retry_with_room(const std::function<void()>& work, std::uint64_t keep) {
  for (std::uint64_t more = kFirstRelease;; more *= 2) {
    try {
      return work();
    } catch (const Error&) {
      if (free_on_disk() >= kOneWrite || !release(more, keep)) throw;
    }
  }
}

bool DiskReserve::release(std::uint64_t bytes, std::uint64_t keep) {
  const std::uint64_t size = held();
  const std::uint64_t left = std::max(keep, size - std::min(size, bytes)) / kDiskBlock * kDiskBlock;
  if (left >= size) return false;
  const Descriptor file(open(folder_.reserve().c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
  if (!file || ftruncate(file.get(), static_cast<off_t>(left)) != 0) return false;
  fsync(file.get());  // A journalling file system frees the blocks only when it commits.
  return true;
}

void DiskReserve::refill() {
  const std::uint64_t size = held();
  if (size >= full_size_) return;
  // The file system may need some of the free blocks for its own records.
  for (std::uint64_t more = std::min(full_size_ - size, free_on_disk()); more >= kDiskBlock; more /= 2) {
    try {
      return host_.allocate(folder_.reserve(), (size + more) / kDiskBlock * kDiskBlock, kOwnerOnly);
    } catch (const Error&) {
      continue;
    }
  }
}

}  // namespace ratchetlog
