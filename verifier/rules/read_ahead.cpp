#include "verifier/rules/read_ahead.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMemoryAhead = 24 << 20;
constexpr std::size_t kJobsPerThread = 3;

}  // namespace

std::optional<SealGroup> ReadAhead::next(const Source& source, const KeySuccession& keys) {
  if (position_ == 0) fill(source, keys);
  if (jobs_.empty()) return std::nullopt;
  BatchJob& job = *jobs_.front();
  if (position_ == 0) {
    job.finish();
    if (const auto needed = job.bytes_needed_per_record())
      bytes_per_record_ = std::max(*needed + *needed / 4, bytes_per_record_ - bytes_per_record_ / 8);
  }

  SealGroup group = std::move(job.groups()[position_++]);
  ++seals_handed_on_;
  --seals_held_;
  if (position_ == job.size()) {
    memory_held_ -= job.memory();
    jobs_.pop_front();
    position_ = 0;
  }
  return group;
}

bool ReadAhead::has_room() const {
  return jobs_.empty() ||
         (jobs_.size() < kJobsPerThread * resources_.workers->most_threads() &&
          seals_held_ < seals_handed_on_ && memory_held_ + jobs_.back()->memory() <= kMemoryAhead);
}

void ReadAhead::fill(const Source& source, const KeySuccession& keys) {
  while (has_room()) {
    auto job = std::make_unique<BatchJob>(*resources_.registry, resources_.selection);
    while (!job->is_full() && job->size() <= seals_handed_on_ / 4) {
      std::optional<SealGroup> group = source();
      if (!group) break;
      job->add(std::move(*group), keys, reached_);
    }
    if (job->size() == 0) return;
    job->allow(bytes_per_record_);
    seals_held_ += job->size();
    memory_held_ += job->memory();
    if (!jobs_.empty()) job->offer_to(*resources_.workers);
    jobs_.push_back(std::move(job));
  }
}

void ReadAhead::forget() {
  // From the back, or threads would begin each just before it is withdrawn.
  while (!jobs_.empty()) jobs_.pop_back();
  *this = ReadAhead(resources_);
}

}  // namespace ratchetlog
