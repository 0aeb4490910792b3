#include "daemon/output/destinations.hpp"

#include <array>
#include <list>
#include <set>

#include "daemon/output/forward/forwarder.hpp"
#include "daemon/output/kafka/topic_destination.hpp"
#include "daemon/output/mirror/mirror_destination.hpp"
#include "daemon/output/segments/segment_destinations.hpp"

namespace ratchetlog::output {
namespace {

// Every kind of destination. Each function makes those of its kind that the configuration names. It checks
// their options, but touches no file or network: that is for open().
constexpr std::array kDestinationKinds{
    &forward::configured_destinations,
    &kafka::configured_destinations,
    &configured_mirrors,
    &configured_segment_destinations,
};

Destinations all_destinations(const Config& config) {
  Destinations all;
  std::set<std::string> keys;
  for (const auto configured : kDestinationKinds) {
    for (auto& destination : configured(config)) {
      const Destination::Description about = destination->description();
      if (!keys.insert(about.key).second) throw Error("the destination {} is given twice", about.target);
      all.push_back(std::move(destination));
    }
  }
  return all;
}

bool only_adds_to(const DestinationConfig& before, const DestinationConfig& now) {
  const auto keeps = [](const std::vector<DestinationUrl>& earlier,
                        const std::vector<DestinationUrl>& later) {
    return std::ranges::all_of(earlier, [&](const DestinationUrl& one) {
      return std::ranges::any_of(later, [&](const DestinationUrl& other) {
        return DestinationConfig{.ship_to = {one}} == DestinationConfig{.ship_to = {other}};
      });
    });
  };
  return before.ship_interval == now.ship_interval && keeps(before.ship_to, now.ship_to) &&
         keeps(before.forward_to, now.forward_to);
}

class Shipping final : public Subsystem {
 public:
  Shipping(FollowerNeeds needs, const Config& config, SealingThread& thread, Sealer& sealer)
      : needs_(std::move(needs)), config_(config), thread_(thread), in_force_(config.destinations) {
    for (auto& destination : all_destinations(config)) {
      keys_.insert(destination->description().key);
      followers_.emplace_back(needs_, std::move(destination), sealer);
    }
  }

  void reload() override {
    if (only_adds_to(in_force_, config_.destinations)) {
      in_force_ = config_.destinations;
    } else {
      needs_.seal_event(
          Event::warning("restart-needed",
                         "a destination of shipping or forwarding is changed or removed only at a restart"));
    }
    try {
      for (auto& destination : all_destinations({.dir = config_.dir, .destinations = config_.destinations})) {
        if (keys_.insert(destination->description().key).second) add_while_running(std::move(destination));
      }
    } catch (const Error& error) {
      needs_.seal_event(Event::warning("restart-needed", error.what()));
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
  void add_while_running(std::unique_ptr<Destination> destination) {
    const Destination::Description about = destination->description();
    const auto added = std::make_shared<std::unique_ptr<Destination>>(std::move(destination));
    thread_.run_task(
        [&folder = needs_.folder, about](Pacer& pacer) {
          return Follower::Start::of(folder, about, pacer.sealer());
        },
        [this, about, added](const TaskResult<Follower::Start>& start) {
          try {
            if (!start.value) throw Error("{}", start.error);
            followers_.emplace_back(needs_, std::move(*added), *start.value).follow(thread_.progress().seals);
          } catch (const std::exception& error) {
            keys_.erase(about.key);
            needs_.seal_event(
                Event::warning(about.error_event, fmt::format("{}: {}", about.target, error.what())));
          }
        });
  }

  // The request is a seal's number, and may go on with a space and a destination.
  Outcome send_again(const std::string& request) {
    const std::string from = request.substr(0, request.find(' '));
    const std::string target = request.substr(std::min(request.size(), from.size() + 1));
    const auto is_meant = [&](const Follower& follower) {
      return target.empty() ? !follower.description().forwarding : follower.description().target == target;
    };
    if (std::ranges::none_of(followers_, is_meant)) {
      return {false, target.empty()
                         ? "this daemon ships nothing: neither ship.to nor kafka.output.topic is set"
                         : "--to: give a destination as 'ratchetlogctl status' names it"};
    }
    Outcome all;
    for (Follower& follower : followers_) {
      if (!is_meant(follower)) continue;
      const Outcome one = follower.send_again(from);
      all = {all.ok && one.ok, all.text + (all.text.empty() ? "" : "; ") + one.text};
    }
    return all;
  }

  const FollowerNeeds needs_;
  const Config& config_;
  SealingThread& thread_;
  DestinationConfig in_force_;
  std::set<std::string> keys_;  // Of the followers, and of those that are about to begin.
  std::list<Follower> followers_;
};

}  // namespace

void check_destinations(const Config& config) { all_destinations(config); }

std::unique_ptr<Subsystem> make_shipping(const FollowerNeeds& needs, const Config& config,
                                         SealingThread& thread, Sealer& sealer) {
  return std::make_unique<Shipping>(needs, config, thread, sealer);
}

}  // namespace ratchetlog::output
