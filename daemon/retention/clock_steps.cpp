#include "daemon/retention/clock_steps.hpp"

#include <algorithm>
#include <fstream>

namespace ratchetlog {
namespace {

// The file has room for this many, so that it is always of one size and a full disk cannot keep it from being
// saved.
constexpr std::size_t kMaxSteps = 128;
constexpr std::size_t kStepsFileSize = (kMaxSteps + 1) * 5 * 21;
constexpr Micros kLargestStep = 1000 * (365 * kDay);  // So that sums cannot overflow.
constexpr std::int64_t kSealsBetweenSaves = 10'000;

}  // namespace

ClockSteps::ClockSteps(std::filesystem::path file, WriteFile write)
    : file_(std::move(file)), write_(std::move(write)) {
  load();
}

void ClockSteps::load() {
  std::ifstream in(file_);
  std::size_t count = 0;
  in >> read_to_ >> run_began_ >> count;
  steps_.resize(std::min(count, kMaxSteps));
  for (Step& step : steps_)
    in >> step.seal >> step.behind_from >> step.size >> step.is_vouched >> step.taken_back;
  const auto is_absurd = [](const Step& step) {
    return std::min(step.size, step.taken_back) < 0 || std::max(step.size, step.taken_back) > kLargestStep;
  };
  if (!in || std::ranges::any_of(steps_, is_absurd)) {
    read_to_ = -1;
    steps_.clear();
  }
  saved_to_ = read_to_;
}

void ClockSteps::save() {
  std::string text = fmt::format("{} {} {}\n", read_to_, run_began_, steps_.size());
  for (const Step& step : steps_)
    text += fmt::format("{} {} {} {} {}\n", step.seal, step.behind_from, step.size, step.is_vouched,
                        step.taken_back);
  text.resize(kStepsFileSize, ' ');
  write_(file_, text);
  saved_to_ = read_to_;
}

void ClockSteps::catch_up(ClosingSeals& closings, const ClosingRow& last_pruned, Micros now,
                          const std::function<void()>& keep_going) {
  std::optional<ClosingRow> last;
  const auto read_on = [&] {
    closings.scan(read_to_ >= 0 ? read_to_ : last_pruned.number, [&](const ClosingRow& closing) {
      keep_going();
      if (last) add(closings, *last, closing);
      keep_short(last_pruned.number);
      read_to_ = closing.number;
      last = closing;
      return true;
    });
  };
  read_on();
  if (!last) {
    // An older store was put back.
    read_to_ = -1;
    steps_.clear();
    read_on();
  }
  overdue_by_ = last ? now - std::clamp<Micros>(last->next_due, 0, now) : 0;
  if (saved_to_ < 0 || read_to_ - saved_to_ >= kSealsBetweenSaves) save();
}

void ClockSteps::add(ClosingSeals& closings, const ClosingRow& before, const ClosingRow& closing) {
  const Micros from = std::clamp<Micros>(before.next_due, 0, kLargestStep);
  const Micros to = std::clamp<Micros>(closing.sealed_at, 0, kLargestStep);
  const Micros back = std::clamp<Micros>(before.sealed_at, 0, kLargestStep) - to;
  const bool was_set_while_running =
      to > from && !before.stops && closings.tell_of_step_forward(before.number, closing.number);
  if (before.stops || back > 0 || (to > from && !was_set_while_running)) run_began_ = closing.number;
  if (back > 0) take_back(back);
  if (to <= from) return;
  if (was_set_while_running || to - from > kLongestUnquestionedGap) restore(to - from);
  steps_.push_back({closing.number, was_set_while_running ? run_began_ : closing.number, to - from});
}

// The clock seems to have been put right again.
void ClockSteps::take_back(Micros amount) {
  for (auto step = steps_.rbegin(); step != steps_.rend() && amount > 0; ++step) {
    const Micros taken = std::min(amount, step->size);
    amount -= taken;
    step->size -= taken;
    if (step->behind_from < step->seal) step->taken_back += taken;
  }
  std::erase_if(steps_, [](const Step& step) { return step.size == 0 && step.taken_back == 0; });
}

// It had not been put right: a host without a clock of its own goes back at every boot.
void ClockSteps::restore(Micros amount) {
  for (auto step = steps_.rbegin(); step != steps_.rend() && amount > 0; ++step) {
    const Micros restored = std::min(amount, step->taken_back);
    amount -= restored;
    step->taken_back -= restored;
    step->size += restored;
  }
}

// Joining two steps at the later one's place can only keep a period longer.
void ClockSteps::keep_short(std::int64_t last_pruned) {
  if (steps_.size() <= kMaxSteps) return;
  const auto cost = [&](std::size_t index) {
    return steps_[index + 1].seal <= last_pruned ? 0 : steps_[index].size + steps_[index + 1].size;
  };
  std::size_t cheapest = 0;
  for (std::size_t index = 1; index + 1 < steps_.size(); ++index) {
    if (cost(index) < cost(cheapest)) cheapest = index;
  }
  const Step earlier = steps_[cheapest];
  Step& later = steps_[cheapest + 1];
  later.size = std::min(later.size + earlier.size, kLargestStep);
  later.is_vouched &= earlier.is_vouched;
  if (earlier.behind_from < earlier.seal)
    later.behind_from = std::min(later.behind_from, earlier.behind_from);
  steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(cheapest));
}

void ClockSteps::vouch() {
  std::erase_if(steps_, [](const Step& step) { return step.behind_from == step.seal; });
  for (Step& step : steps_) step.is_vouched = 1;
  overdue_by_ = 0;
  save();
}

ClockSteps::Allowance ClockSteps::allowance_for(std::int64_t closing) const {
  Allowance allowance{.possible = overdue_by_};
  Micros earlier = 0;
  for (const Step& step : steps_) {
    const bool was_behind = step.behind_from <= closing && closing < step.seal;
    if (was_behind) allowance.certain += step.size;
    if (was_behind || step.is_vouched == 0) (closing < step.seal ? allowance.possible : earlier) += step.size;
  }
  // A step before the period makes it no younger, but dates it ahead of a verifier's clock. All the outages
  // of a host's life must not add up, though.
  allowance.possible += std::min(earlier, kLongestUnquestionedGap);
  return allowance;
}

}  // namespace ratchetlog
