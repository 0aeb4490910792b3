#include "verifier/report/data/outages.hpp"

#include <functional>

namespace ratchetlog {
namespace {

constexpr std::size_t kOutagesListedEachSide = 8;
constexpr std::size_t kLongestOutagesKept = 512;

}  // namespace

void Outages::add(const Outage& outage) {
  ++total_;
  if (outage.crashed) ++crashes_;

  if (listed_after_ == 0 && (!break_in_ || outage.last_seal < *break_in_)) {
    if (listed_.size() == kOutagesListedEachSide) listed_.pop_front();
    listed_.push_back(outage);
  } else if (listed_after_ < kOutagesListedEachSide) {
    ++listed_after_;
    listed_.push_back(outage);
  }

  if (longest_.size() == 2 * kLongestOutagesKept) {
    std::ranges::sort(longest_, std::greater(),
                      [](const Outage& each) { return each.drawn.to - each.drawn.from; });
    longest_.resize(kLongestOutagesKept);
  }
  longest_.push_back(outage);
}

}  // namespace ratchetlog
