#include "daemon/output/destinations.hpp"

#include <array>
#include <list>

#include "daemon/output/kafka/topic_destination.hpp"

namespace ratchetlog::output {
namespace {

// Every kind of destination. Each function makes those of its kind that the configuration names. It checks
// their options, but touches no file or network: that is for open().
constexpr std::array kDestinationKinds{
    &kafka::configured_destinations,
};

class Shipping final : public Subsystem {
 public:
  Shipping(const FollowerNeeds& needs, const Config& config, Sealer& sealer) {
    for (const auto configured : kDestinationKinds) {
      for (auto& destination : configured(config))
        followers_.emplace_back(needs, std::move(destination), sealer);
    }
  }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    if (verb != "reship") return false;
    answer(send_again(argument));
    return true;
  }

  void follow(const SealingProgress& progress) override {
    for (Follower& follower : followers_) follower.follow(progress.seals);
  }

  void describe(std::vector<StatusField>& fields) const override {
    for (const Follower& follower : followers_) follower.describe(fields);
  }

  void finish(Sealer& sealer) override {
    const std::int64_t seals = sealer.head().next.number;
    for (Follower& follower : followers_) follower.follow(seals);  // So that none waits for its turn to send.
    for (Follower& follower : followers_) follower.finish(seals);
  }

 private:
  Outcome send_again(const std::string& from) {
    if (followers_.empty()) return {false, "this daemon ships nothing: kafka.output.topic is not set"};
    Outcome all;
    for (Follower& follower : followers_) {
      const Outcome one = follower.send_again(from);
      all = {all.ok && one.ok, all.text + (all.text.empty() ? "" : "; ") + one.text};
    }
    return all;
  }

  std::list<Follower> followers_;
};

}  // namespace

void check_destinations(const Config& config) {
  for (const auto configured : kDestinationKinds) configured(config);
}

std::unique_ptr<Subsystem> make_shipping(const FollowerNeeds& needs, const Config& config, Sealer& sealer) {
  return std::make_unique<Shipping>(needs, config, sealer);
}

}  // namespace ratchetlog::output
