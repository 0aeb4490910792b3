#include "verifier/rules/trust/vouching.hpp"

#include <algorithm>

namespace ratchetlog {

void Vouching::add(const Seal& seal) {
  if (stretch_goes_on_in_ != seal.period) stretch_goes_on_in_.reset();
  if (!seal.closes()) {
    if (!stretch_goes_on_in_) stretches_.push_back({seal.period, seal.period});
    stretches_.back().last = seal.period;
    here_ = {here_.records + seal.count, stretches_.size(), seal.period, seal.end_seq()};
  }
  if (stretch_goes_on_in_ || !seal.closes()) stretch_goes_on_in_ = seal.next_period();
}

void Vouching::end_run() {
  std::ranges::sort(reaches_, std::greater(), &Reach::records);
  const Reach agreed = reaches_.at(quorum_ - 1);
  for (std::size_t index = 0; index < stretches_.size(); ++index) {
    const auto [first, last] = stretches_[index];
    std::int64_t last_vouched = index < agreed.stretches ? last : first - 1;
    if (index + 1 == agreed.stretches) last_vouched = agreed.period;
    vouched_.add(first, last_vouched);
    doubted_.add(last_vouched + 1, last);
  }
  records_ += agreed.records;
  end_seq_ = std::max(end_seq_, agreed.end_seq);

  here_ = {};
  std::ranges::fill(reaches_, here_);
  stretches_.clear();
  stretch_goes_on_in_.reset();
}

}  // namespace ratchetlog
