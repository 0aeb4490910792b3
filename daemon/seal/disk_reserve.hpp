// A file that holds disk space for what must be written even on a full disk: closing seals, events, and the
// steps of a prune. The space is released for one write and then taken back, or whatever filled the disk
// would take it.
#pragma once

#include <cstdint>
#include <functional>

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"

namespace ratchetlog {

class DiskReserve {
 public:
  // Enough for an event, a closing seal and a key update. With this much free, the disk is not why they fail.
  static constexpr std::uint64_t kOneWrite = 192 << 10;

  DiskReserve(Folder folder, Host& host);

  std::uint64_t full_size() const { return full_size_; }
  std::uint64_t held() const;

  // Releases what it takes for the disk to have this much free, as far as the reserve goes.
  void make_free(std::uint64_t bytes);

  // Repeats `work` with more room each time that it throws Error on a full disk, until only `keep` is held.
  void retry_with_room(const std::function<void()>& work, std::uint64_t keep = 0);

  // Takes back as much as is free.
  void refill();

 private:
  std::uint64_t free_on_disk() const { return host_.space(folder_.path).free; }
  bool release(std::uint64_t bytes, std::uint64_t keep);

  Folder folder_;
  Host& host_;
  std::uint64_t full_size_;
};

}  // namespace ratchetlog
