// Lets one thread read any number of stores with a bounded number of open files, and of page caches.
#pragma once

#include <list>

namespace ratchetlog {

class LogSource;

// It must outlive the stores that it is given to.
class OpenStores {
 public:
  static constexpr std::size_t kUsualLimit = 32;

  explicit OpenStores(std::size_t limit = kUsualLimit) : limit_(limit) {}

  // Past the limit, this closes the store that has been idle longest. That one opens again when it is read.
  void note_use(LogSource& store);
  void forget(LogSource& store) { by_last_use_.remove(&store); }

 private:
  std::size_t limit_;
  std::list<LogSource*> by_last_use_;  // The latest first.
};

}  // namespace ratchetlog
