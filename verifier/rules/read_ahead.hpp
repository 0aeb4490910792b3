// Hands on seals in the order in which it gets them, and meanwhile has other threads check those to come. It
// is never further ahead than it has already come, so that a short walk, or one that leaps, wastes little.
#pragma once

#include "verifier/rules/batch_job.hpp"

namespace ratchetlog {

class ReadAhead {
 public:
  using Source = std::function<std::optional<SealGroup>()>;

  // Without a selection, only signatures are checked. All three must outlive this.
  struct Resources {
    Workers* workers;
    const sign::Registry* registry;
    const RecordSelection* selection = nullptr;
  };

  explicit ReadAhead(const Resources& resources) : resources_(resources) {}

  // `keys` are only a guess at those that will count when a seal's turn comes.
  std::optional<SealGroup> next(const Source& source, const KeySuccession& keys);

  // Drops all that it has got from the source and not handed on.
  void forget();

  const Resources& resources() const { return resources_; }

 private:
  bool has_room() const;
  void fill(const Source& source, const KeySuccession& keys);

  Resources resources_;
  std::deque<std::unique_ptr<BatchJob>> jobs_;
  std::size_t position_ = 0;  // In the first job.
  std::size_t seals_handed_on_ = 0;
  std::size_t seals_held_ = 0;
  std::size_t memory_held_ = 0;
  std::size_t bytes_per_record_ = 400;  // Follows what recent jobs needed.
  BatchJob::Position reached_;
};

}  // namespace ratchetlog
