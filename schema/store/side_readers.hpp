// Further connections to the very files that an UntrustedStore has open, for other threads. They never try
// again and never explain: whatever fails here is for the UntrustedStore itself to read.
#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>

#include "schema/store/untrusted_connection.hpp"

namespace ratchetlog {

class SideReaders {
 public:
  using Query = std::function<void(UntrustedConnection&)>;

  struct Source {
    std::filesystem::path path;
    UntrustedConnection::Access access;
    StoreFiles files;
  };

  // Cuts short the reads under way, and closes every connection. Without a source, further reads fail.
  void switch_to(std::optional<Source> source);

  // From any thread. Runs `query` in one transaction. If this is false, what the query saw counts for
  // nothing.
  [[nodiscard]] bool read(const Query& query);

  void close_idle();

 private:
  std::unique_ptr<UntrustedConnection> borrow();
  bool is_undisturbed() const;

  std::shared_mutex source_mutex_;  // Shared during each read.
  std::optional<Source> source_;
  std::atomic<bool> is_switching_ = false;
  std::mutex idle_mutex_;
  std::vector<std::unique_ptr<UntrustedConnection>> idle_;
};

}  // namespace ratchetlog
