// A loop whose turns run on several threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace ratchetlog {

// Calls work(0) to work(count - 1) on at most `threads` threads, of which this is one. `work` must not throw.
template <typename Work>
void for_each_index(std::size_t count, std::size_t threads, Work work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = 0; (index = next++) < count;) work(index);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(threads, count))
    helpers.push_back(std::async(std::launch::async, take_turns));
  take_turns();
}

}  // namespace ratchetlog
