// Hands on seals in the order in which it gets them, and meanwhile has other threads check those to come. It
// is never further ahead than it has already come, so that a short walk, or one that leaps, wastes little.
#pragma once

#include "verifier/rules/batch_job.hpp"

namespace ratchetlog {

class ReadAhead {
 public:
  using Source = std::function<std::optional<SealGroup>()>;

  // Without an interest, only signatures are checked. All three must outlive this.
  struct Means {
    Workers* workers;
    const sign::Registry* registry;
    const RecordSelection* selection = nullptr;
  };

  explicit ReadAhead(const Means& means) : means_(means) {}

  // `keys` are only a guess at those that will count when a seal's turn comes.
  std::optional<SealGroup> next(const Source& source, const KeySuccession& keys);

  // Drops all that it has got from the source and not handed on.
  void forget();

  const Means& means() const { return means_; }

 private:
  bool has_room() const;
  void fill(const Source& source, const KeySuccession& keys);

  Means means_;
  std::deque<std::unique_ptr<BatchJob>> jobs_;
  std::size_t position_ = 0;  // In the first errand.
  std::size_t seals_handed_on_ = 0;
  std::size_t seals_held_ = 0;
  std::size_t memory_held_ = 0;
  std::size_t bytes_per_record_ = 400;  // Follows what recent errands needed.
  std::int64_t unread_from_ = 0;
};

}  // namespace ratchetlog
