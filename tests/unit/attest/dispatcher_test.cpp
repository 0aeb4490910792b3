#include <poll.h>

#include "daemon/output/publish/status_fields.hpp"
#include "tests/rig/test_host.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

using publish::Route;

struct ScriptedDestination : publish::Destination {
  std::optional<publish::Attestation> deliver(const publish::Submission& submission,
                                              const publish::DeliveryLimits& limits) override {
    while (hangs && !limits.cancelled) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    received.push_back(fmt::format("{}{}", submission.checkpoint.seal.number, submission.attestations));
    if (forks) throw publish::Fork("another tree");
    if (fails) throw Error("away");
    return attestation;
  }

  std::atomic<bool> hangs = false;
  bool fails = false;
  bool forks = false;
  std::optional<publish::Attestation> attestation;
  std::vector<std::string> received;
};

struct Dispatch {
  Dispatch() {
    witness->attestation = {" cosigned", host.wall()};
    authority->attestation = {" stamped", host.wall()};
    std::vector<Route> routes;
    routes.push_back({Route::Kind::kWitness, "witness", "", witness});
    routes.push_back({Route::Kind::kAuthority, "authority", "", authority});
    routes.push_back({Route::Kind::kPlain, "folder", "", folder});
    dispatcher.set_routes(std::move(routes), 10 * kSecond, kHour);
  }

  // Until only a destination that hangs is still at work. Returns when more is due.
  std::optional<Micros> settle() {
    for (;;) {
      const auto wait = dispatcher.advance();
      const auto is_at_work = [&](const Route& route) {
        return route.delivery && !(route.destination == witness && witness->hangs);
      };
      if (std::ranges::none_of(dispatcher.routes(), is_at_work)) return wait;
      pollfd wakeup{dispatcher.wakeup().descriptor(), POLLIN, 0};
      REQUIRE(poll(&wakeup, 1, 120'000) == 1);
    }
  }
  std::optional<Micros> offer(std::int64_t number) {
    dispatcher.offer({.seal = {.number = number}});
    return settle();
  }
  std::optional<Micros> pass(Micros time) {
    host.pass(time);
    return settle();
  }
  StatusField reading(std::string_view name) const {
    std::vector<StatusField> fields;
    publish::describe_routes(dispatcher.routes(), "", fields);
    return *std::ranges::find(fields, name, &StatusField::name);
  }

  using Received = std::vector<std::string>;
  std::shared_ptr<ScriptedDestination> witness = std::make_shared<ScriptedDestination>();
  std::shared_ptr<ScriptedDestination> authority = std::make_shared<ScriptedDestination>();
  std::shared_ptr<ScriptedDestination> folder = std::make_shared<ScriptedDestination>();
  TestHost host;
  Received stored;
  Received events;
  publish::Dispatcher dispatcher{
      host,
      {[this](std::int64_t seal, const std::string& line) { stored.push_back(std::to_string(seal) + line); },
       [this](const Event& event) { events.push_back(event.kind); }}};
};

}  // namespace

TEST_CASE_METHOD(Dispatch, "stamps are spaced out, but the last checkpoint always gets one") {
  CHECK_FALSE(offer(1));
  CHECK(offer(2) == kHour);
  offer(3);
  CHECK_FALSE(pass(kHour));
  dispatcher.offer_last({.seal = {.number = 4}});
  settle();
  CHECK(authority->received == Received{"1", "3 cosigned", "4"});
  CHECK(folder->received.at(1) == "2 cosigned");
  CHECK(stored.size() == 7);
  CHECK_FALSE(dispatcher.is_busy());
}

TEST_CASE_METHOD(Dispatch, "a dead witness is tried ever more seldom, with one event an outage") {
  witness->fails = true;
  std::vector<Micros> waits{offer(1).value()};
  while (waits.size() < 11) waits.push_back(pass(waits.back()).value());
  CHECK(waits.at(0) == kSecond);
  CHECK(waits.at(3) == 8 * kSecond);
  CHECK(waits.back() == 5 * kMinute);
  offer(2);
  CHECK(witness->received.size() == 11);
  CHECK(reading("publish_problem").text == "witness: away");

  witness->fails = false;
  pass(5 * kMinute);
  CHECK(stored.back() == "2 cosigned");
  CHECK(events == Received{"publish-failed", "publish-resumed"});
}

TEST_CASE_METHOD(Dispatch, "a witness that hangs holds the folder up for two seconds, and is reported") {
  witness->hangs = true;
  CHECK(offer(1) == 2 * kSecond);
  pass(kSecond);
  offer(2);
  CHECK(folder->received.empty());
  pass(kSecond);
  CHECK(folder->received == Received{"2"});
  pass(kMinute);
  CHECK_THAT(reading("publish_problem").text, mentions("witness: stuck"));
}

TEST_CASE_METHOD(Dispatch, "a fork's alarm outlasts other failures, until the witness cosigns") {
  witness->forks = true;
  offer(1);
  pass(kMinute);
  witness->forks = false;
  witness->fails = true;
  pass(kMinute);
  CHECK(std::get<bool>(reading("publish_fork").value));
  CHECK(events == Received{"witness-fork"});
  witness->fails = false;
  pass(kMinute);
  CHECK_FALSE(std::get<bool>(reading("publish_fork").value));
  CHECK(reading("publish_problem").text == "witness: its clock is 3min behind this host's");
}

TEST_CASE("pruning waits for a witness that is away, but not for ever") {
  std::vector<Route> routes(1);
  Route& route = routes.front();
  route.kind = Route::Kind::kWitness;
  CHECK(publish::seal_to_hold(routes, 0, kDay) == 0);
  route.has_reported = true;
  CHECK_FALSE(publish::seal_to_hold(routes, 0, kDay));
  route.last_cosigned = {.seal = 7, .sealed_at = kDay};
  CHECK(publish::seal_to_hold(routes, 9 * kDay, kDay) == 7);
  route.problem = "away";
  CHECK(publish::seal_to_hold(routes, 2 * kDay - 1, kDay) == 7);
  CHECK_FALSE(publish::seal_to_hold(routes, 2 * kDay, kDay));
}

}  // namespace ratchetlog::test
