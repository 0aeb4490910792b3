#include "verifier/query/entry_stream.hpp"

#include <utility>

namespace ratchetlog {

EntryStream::EntryStream(std::function<void(const FoundSink&)> produce)
    : thread_([this, produce = std::move(produce)] { run(produce); }) {}

EntryStream::~EntryStream() {
  {
    const std::lock_guard lock(mutex_);
    is_abandoned_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void EntryStream::run(const std::function<void(const FoundSink&)>& produce) {
  constexpr std::size_t kChunkBytes = 512 << 10;
  std::exception_ptr failure;
  try {
    produce([this](const FoundEntry& entry) {
      if (filling_.used == filling_.slots.size()) filling_.slots.emplace_back();
      KeptEntry& slot = filling_.slots[filling_.used++];
      slot.assign(entry);
      if ((filling_.bytes += slot.memory()) >= kChunkBytes) hand_over();
    });
  } catch (...) {
    failure = std::current_exception();
  }
  hand_over();
  const std::lock_guard lock(mutex_);
  failure_ = std::move(failure);
  has_ended_ = true;
  changed_.notify_all();
}

void EntryStream::hand_over() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.used == 0 || is_abandoned_; });
  std::swap(filling_, waiting_);
  filling_.used = filling_.bytes = 0;
  changed_.notify_all();
}

const KeptEntry* EntryStream::next() {
  if (place_ < reading_.used) return &reading_.slots[place_++];
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.used != 0 || has_ended_; });
  if (waiting_.used == 0) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return nullptr;
  }
  std::swap(reading_, waiting_);
  waiting_.used = 0;
  changed_.notify_all();
  place_ = 1;
  return reading_.slots.data();
}

}  // namespace ratchetlog
