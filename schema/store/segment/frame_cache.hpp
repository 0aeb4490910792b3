// Keeps the frames that were unpacked last, for any number of threads, so that each is unpacked once.
#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <list>
#include <mutex>

namespace ratchetlog::segment {

template <typename Frame>
class FrameCache {
 public:
  using Loaded = std::shared_ptr<const Frame>;  // Null for a damaged frame.
  using Load = std::function<Loaded(std::size_t chunk)>;

  explicit FrameCache(Load load) : load_(std::move(load)) {}

  // Threads that read in order all ask for one chunk at once. Instead of waiting for the first of them, each
  // unpacks one of the next `most_ahead` chunks. Throws what `load` throws.
  Loaded get(std::size_t chunk, std::size_t most_ahead = 0) {
    const std::shared_future<Loaded> frame = start(chunk).first;
    for (std::size_t ahead = 1; ahead <= most_ahead && !is_ready(frame); ++ahead) {
      if (start(chunk + ahead).second) break;
    }
    return frame.get();
  }

  // A frame is dropped once all its parts have been read. The next then takes its memory, which costs less
  // than fresh pages do.
  void note_read(std::size_t chunk, std::size_t parts, std::size_t all_parts) {
    const std::lock_guard lock(mutex_);
    const auto slot = std::ranges::find(slots_, chunk, &Slot::chunk);
    if (slot != slots_.end() && (slot->parts_read += parts) >= all_parts) slots_.erase(slot);
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    slots_.clear();
  }

  bool empty() const {
    const std::lock_guard lock(mutex_);
    return slots_.empty();
  }

 private:
  static constexpr std::size_t kMaxMemory = 24 << 20;
  static constexpr std::size_t kLeastSlots = 2;
  static constexpr std::size_t kMostSlots = 8;

  struct Slot {
    std::size_t chunk;
    std::shared_future<Loaded> frame;
    std::size_t memory = 0;
    std::size_t parts_read = 0;
  };

  static bool is_ready(const std::shared_future<Loaded>& frame) {
    return frame.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  // Also says whether this call did the unpacking.
  std::pair<std::shared_future<Loaded>, bool> start(std::size_t chunk) {
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find(slots_, chunk, &Slot::chunk); found != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, found);
      return {found->frame, false};
    }
    std::packaged_task<Loaded(std::size_t)> task(load_);
    const std::shared_future<Loaded> frame = task.get_future();
    slots_.push_front({chunk, frame});
    lock.unlock();
    task(chunk);
    const std::size_t memory = frame.get() ? frame.get()->memory : 0;
    lock.lock();
    if (const auto own = std::ranges::find(slots_, chunk, &Slot::chunk); own != slots_.end())
      own->memory = memory;
    drop_oldest();
    return {frame, true};
  }

  void drop_oldest() {
    std::size_t memory = 0;
    for (const Slot& slot : slots_) memory += slot.memory;
    while (slots_.size() > kMostSlots || (slots_.size() > kLeastSlots && memory > kMaxMemory)) {
      memory -= slots_.back().memory;
      slots_.pop_back();
    }
  }

  Load load_;
  mutable std::mutex mutex_;
  std::list<Slot> slots_;  // The last used first.
};

}  // namespace ratchetlog::segment
