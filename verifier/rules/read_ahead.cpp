#include "verifier/rules/read_ahead.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMemoryAhead = 24 << 20;
constexpr std::size_t kErrandsPerThread = 3;

}  // namespace

std::optional<SealGroup> ReadAhead::next(const Source& source, const KeySuccession& keys) {
  if (position_ == 0) fill(source, keys);
  if (errands_.empty()) return std::nullopt;
  Errand& errand = *errands_.front();
  if (position_ == 0) {
    errand.finish();
    if (const auto needed = errand.bytes_needed_per_record())
      bytes_per_record_ = std::max(*needed + *needed / 4, bytes_per_record_ - bytes_per_record_ / 8);
  }

  SealGroup group = std::move(errand.groups()[position_++]);
  ++seals_handed_on_;
  --seals_held_;
  if (position_ == errand.size()) {
    memory_held_ -= errand.memory();
    errands_.pop_front();
    position_ = 0;
  }
  return group;
}

bool ReadAhead::has_room() const {
  return errands_.empty() ||
         (errands_.size() < kErrandsPerThread * means_.workers->most_threads() &&
          seals_held_ < seals_handed_on_ && memory_held_ + errands_.back()->memory() <= kMemoryAhead);
}

void ReadAhead::fill(const Source& source, const KeySuccession& keys) {
  while (has_room()) {
    auto errand = std::make_unique<Errand>(*means_.registry, means_.interest);
    while (!errand->is_full() && errand->size() <= seals_handed_on_ / 4) {
      std::optional<SealGroup> group = source();
      if (!group) break;
      errand->add(std::move(*group), keys, unread_from_);
    }
    if (errand->size() == 0) return;
    errand->allow(bytes_per_record_);
    seals_held_ += errand->size();
    memory_held_ += errand->memory();
    if (!errands_.empty()) errand->offer_to(*means_.workers);
    errands_.push_back(std::move(errand));
  }
}

void ReadAhead::forget() {
  // From the back, or threads would begin each just before it is withdrawn.
  while (!errands_.empty()) errands_.pop_back();
  *this = ReadAhead(means_);
}

}  // namespace ratchetlog
