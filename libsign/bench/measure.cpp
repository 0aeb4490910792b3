#include "libsign/bench/measure.hpp"

#include <cmath>
#include <list>
#include <numeric>
#include <optional>

#include "libsign/bench/timing.hpp"

namespace ratchetlog::sign::bench {
namespace {

// Times one key's generation and its first updates, a step at a time so that several keys can take turns.
class Walk {
 public:
  Walk(const SchemePtr& scheme, const Effort& effort)
      : result_{.scheme = scheme},
        steps_left_(effort.periods - 1),
        budget_(effort.whole_walk ? HUGE_VAL : 10 * effort.seconds) {
    double spent = generate();
    while (!is_base() && spent < effort.seconds) spent += generate();
    middle_ = std::min(effort.periods, scheme->periods()) / 2;
    keep_state();
  }

  // False once there is nothing left to do. A base has no updates, and generates again instead.
  bool step() {
    if (steps_left_ == 0 || spent_ > budget_ ||
        (!is_base() && key_->period() + 1 == result_.scheme->periods()))
      return false;
    --steps_left_;
    spent_ += is_base() ? generate() : update();
    return true;
  }

  Measurement result() const {
    Measurement result = result_;
    result.keygen = median(generations_);
    result.mean_keygen =
        std::reduce(generations_.begin(), generations_.end()) / static_cast<double>(generations_.size());
    result.periods_walked = key_->period() + 1;
    // Updates are uneven by design, so their cost is a mean.
    if (key_->period() > 0) result.mean_update = spent_ / static_cast<double>(key_->period());
    return result;
  }

  Bytes state_halfway() const { return halfway_.expose(); }

 private:
  bool is_base() const { return result_.scheme->periods() == 1; }

  double generate() {
    return generations_.emplace_back(seconds_for([&] { key_ = random_key(result_.scheme); }));
  }

  double update() {
    const double seconds = seconds_for([&] { key_->update(); });
    result_.slowest_update = std::max(result_.slowest_update, seconds);
    keep_state();
    return seconds;
  }

  void keep_state() {
    Secret state = key_->serialise();
    result_.largest_state = std::max(result_.largest_state, state.size());
    if (key_->period() <= middle_ && spent_ <= budget_ / 2) halfway_ = std::move(state);
  }

  Measurement result_;
  std::optional<SigningKey> key_;
  std::vector<double> generations_;
  std::uint64_t steps_left_;
  std::uint64_t middle_ = 0;
  double budget_;
  double spent_ = 0;
  Secret halfway_;
};

std::vector<Walk> walk_in_turns(const std::vector<SchemePtr>& schemes, const Effort& effort) {
  constexpr int kStepsPerTurn = 8;  // Enough that caches are warm for most.
  std::vector<Walk> walks;
  for (const SchemePtr& scheme : schemes) {
    show_activity("generating " + scheme->spec());
    walks.emplace_back(scheme, effort);
  }
  show_activity("updating");
  for (bool moved = true; std::exchange(moved, false);) {
    for (Walk& walk : walks) {
      for (int i = 0; i < kStepsPerTurn && walk.step(); ++i) moved = true;
    }
  }
  return walks;
}

class Subject {
 public:
  Subject(const SchemePtr& scheme, Secret state)
      : state_(std::move(state)),
        key_(SigningKey::load(scheme, state_.expose())),
        signature_(key_.sign(kMessage)),
        verifier_(scheme, key_.public_key()) {}

  std::size_t signature_size() const { return signature_.bytes.size(); }

  void sign() {
    // Reusing one-time keys is harmless only because this key is thrown away.
    if (key_.signatures_left() == 0) key_ = SigningKey::load(key_.scheme(), state_.expose());
    key_.sign(kMessage);
  }

  void verify() {
    verifier_ = VerifyingKey(key_.scheme(), key_.public_key());
    verify_again();
  }

  void verify_again() {
    if (!verifier_.accepts(key_.period(), kMessage, signature_.bytes))
      throw Error(key_.scheme()->spec() + " rejected its own signature");
  }

 private:
  Secret state_;
  SigningKey key_;
  Signature signature_;
  VerifyingKey verifier_;
};

}  // namespace

std::vector<SchemePtr> parse_all(const Registry& registry, const std::vector<std::string>& specs) {
  std::vector<SchemePtr> schemes;
  schemes.reserve(specs.size());
  for (const std::string& spec : specs) schemes.push_back(registry.parse(spec));
  return schemes;
}

SigningKey random_key(const SchemePtr& scheme) {
  return SigningKey::generate(scheme, Secret::random(kSeedSize));
}

std::vector<Measurement> measure(const std::vector<SchemePtr>& schemes, const Effort& effort) {
  std::vector<Measurement> results;
  std::list<Subject> subjects;
  std::vector<Operation> operations;
  for (const Walk& walk : walk_in_turns(schemes, effort)) {
    Measurement& result = results.emplace_back(walk.result());
    Subject& subject = subjects.emplace_back(result.scheme, Secret::copy_of(walk.state_halfway()));
    result.signature_size = subject.signature_size();
    for (const auto step : {&Subject::sign, &Subject::verify, &Subject::verify_again}) {
      operations.emplace_back([&subject, step] { (subject.*step)(); });
    }
  }
  show_activity("signing and verifying");
  const std::vector<double> seconds = time_in_turns(operations, effort.seconds);
  auto next = seconds.begin();
  for (Measurement& result : results) {
    for (double* figure : {&result.sign, &result.verify, &result.verify_again}) *figure = *next++;
  }
  show_activity("");
  return results;
}

}  // namespace ratchetlog::sign::bench
