#include "verifier/query/merged_entries.hpp"

#include <algorithm>
#include <tuple>

namespace ratchetlog {

const KeptEntry* MergedEntries::next() {
  if (streams_.size() <= 1) return streams_.empty() ? nullptr : streams_.front().next();
  const auto comes_later = [this](const Head& one, const Head& other) {
    const auto order = std::tie(one.time, one.stream) <=> std::tie(other.time, other.stream);
    return order_ == Order::kOldestFirst ? std::is_gt(order) : std::is_lt(order);
  };
  const auto refill = [&](std::size_t stream) {
    const KeptEntry* entry = streams_[stream].next();
    if (entry == nullptr) return;
    heads_.push_back({time_of(entry->view().record, time_), stream, entry});
    std::ranges::push_heap(heads_, comes_later);
  };
  if (taken_from_) {
    refill(*taken_from_);
  } else {
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) refill(stream);
  }
  if (heads_.empty()) return nullptr;
  std::ranges::pop_heap(heads_, comes_later);
  const Head first = heads_.back();
  heads_.pop_back();
  taken_from_ = first.stream;
  return first.entry;
}

}  // namespace ratchetlog
