#include "daemon/output/follow/follower.hpp"

#include <numeric>

#include "daemon/net/event_loop.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers numbers_between(std::int64_t first, std::int64_t end) {
  Numbers numbers(static_cast<std::size_t>(end - first));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// The far end. A test reads `received` only after the follower has finished.
struct Receiver {
  Numbers received;
  std::vector<std::string> amendments;
  std::optional<std::int64_t> wants;        // What it tells each session.
  std::atomic<std::int64_t> fails_at = -1;  // A session breaks on taking this seal, without confirming it.
  bool can_adapt = false;
};

class ListSession final : public output::Session {
 public:
  explicit ListSession(Receiver& receiver) : receiver_(receiver), start_(receiver.wants) {}

  bool has_room() const override { return !start_; }
  std::optional<std::int64_t> take_start() override { return std::exchange(start_, std::nullopt); }

  void amend(const output::Amendment& amendment) override {
    receiver_.amendments.push_back(
        fmt::format("{} {}", amendment.parcel.seal().number, text_of(amendment.attestations)));
    ++confirmed_;
  }

  void send(const wire::Parcel& parcel) override { unconfirmed_ = parcel.seal().number; }
  std::size_t confirmed() const override { return confirmed_; }

  std::optional<std::string> poll() override {
    if (unconfirmed_ < 0) return std::nullopt;
    if (unconfirmed_ == receiver_.fails_at) throw Error("the receiver is down");
    receiver_.received.push_back(std::exchange(unconfirmed_, -1));
    ++confirmed_;
    return std::nullopt;
  }

 private:
  Receiver& receiver_;
  std::optional<std::int64_t> start_;
  std::int64_t unconfirmed_ = -1;
  std::size_t confirmed_ = 0;
};

class ListDestination final : public output::Destination {
 public:
  ListDestination(Receiver& receiver, std::string target) : receiver_(receiver), target_(std::move(target)) {}

  Description description() const override {
    return {"list", "List", "list-error", "list", target_, kDay, true};
  }
  std::unique_ptr<output::Session> open(const Wakeup& /*wakeup*/) override {
    return std::make_unique<ListSession>(receiver_);
  }

  std::optional<std::string> adapt_to(const std::exception& /*failure*/) override {
    if (!receiver_.can_adapt) return std::nullopt;
    receiver_.fails_at = -1;
    return "trying another way";
  }

 private:
  Receiver& receiver_;
  std::string target_;
};

struct FollowedLog {
  FollowedLog() {
    log.start();
    for (int batch = 0; batch < 5; ++batch) log.send_numbered(3);
    give_up.start(kMinute);
  }

  std::int64_t seals() const { return log.sealer->head().next.number; }

  void start(const std::string& target = "a") {
    receiver.received.clear();
    receiver.amendments.clear();
    follower.emplace(output::FollowerNeeds{loop.get(), log.folder, log.host, holds,
                                           [this](const Event& event) {
                                             events.push_back(event.kind + ": " + event.text);
                                           }},
                     std::make_unique<ListDestination>(receiver, target), *log.sealer);
    follower->follow(seals());
  }

  // Returns what was received since the start.
  Numbers stop() {
    follower->finish(seals());
    follower.reset();
    return receiver.received;
  }

  void turn_until(const std::function<bool()>& is_done) {
    while (!is_done()) {
      REQUIRE(give_up.running());
      uv_run(loop.get(), UV_RUN_ONCE);
    }
  }

  void until_all_is_confirmed() {
    turn_until([&] { return holds.at("list").first_seal == seals(); });
  }

  Numbers run(const std::string& target = "a") {
    start(target);
    until_all_is_confirmed();
    return stop();
  }

  StatusField field(const std::string& name) const {
    std::vector<StatusField> fields;
    follower->describe(fields);
    const auto found = std::ranges::find(fields, name, &StatusField::name);
    REQUIRE(found != fields.end());
    return *found;
  }

  TestLog log;
  EventLoop loop;
  Timer give_up{loop.get(), [] {}};
  Receiver receiver;
  PruneHolds holds;
  std::vector<std::string> events;
  std::optional<output::Follower> follower;
};

TEST_CASE_METHOD(FollowedLog, "each seal is sent once, in order, across a restart") {
  const std::int64_t before = seals();
  CHECK(run() == numbers_between(0, before));
  log.send_numbered(2);
  CHECK(run() == numbers_between(before, seals()));
  CHECK(events.empty());
}

TEST_CASE_METHOD(FollowedLog,
                 "the log is sent from its start if the cursor is for another target or history") {
  run();
  CHECK(run("b") == numbers_between(0, seals()));
  output::Cursor{seals(), Digest{1}}.save(log.folder.path / "list-shipped", "b");
  CHECK(run("b") == numbers_between(0, seals()));
}

TEST_CASE_METHOD(FollowedLog, "an outage holds back pruning, shows in the status, and heals without a loss") {
  receiver.fails_at = 3;
  start();
  turn_until([&] { return !events.empty(); });
  CHECK(events == std::vector<std::string>{"list-error: a output: the receiver is down"});
  CHECK(holds.at("list").covers(3, kHour));
  CHECK_FALSE(holds.at("list").covers(2, kHour));
  CHECK_FALSE(holds.at("list").covers(3, 2 * kDay));
  CHECK(std::get<std::int64_t>(field("seals_behind").value) == seals() - 3);
  CHECK(std::get<std::string>(field("error").value) == "the receiver is down");
  CHECK(std::get<bool>(field("failing").value));
  CHECK_FALSE(holds.at("list").covers(3, kHour, true));

  receiver.fails_at = -1;
  until_all_is_confirmed();
  CHECK(stop() == numbers_between(0, seals()));
}

TEST_CASE_METHOD(FollowedLog, "a destination that adapts to a failure says how, and is sent the seal again") {
  receiver.fails_at = 2;
  receiver.can_adapt = true;
  CHECK(run() == numbers_between(0, seals()));
  CHECK_THAT(events.at(0), mentions("the receiver is down; trying another way"));
}

TEST_CASE_METHOD(FollowedLog, "the cursor can be moved back, but not ahead") {
  run();
  start();
  CHECK_FALSE(follower->send_again(std::to_string(seals() + 1)).ok);
  CHECK(follower->send_again("2").ok);
  until_all_is_confirmed();
  CHECK(stop() == numbers_between(2, seals()));
}

TEST_CASE_METHOD(FollowedLog, "an attestation is sent once, also if it was made while nothing was sent") {
  using Texts = std::vector<std::string>;
  log.sealer->store().set_attestations(2, bytes_of("one"));
  run();
  CHECK(receiver.amendments == Texts{"2 one"});
  run();
  CHECK(receiver.amendments.empty());
  log.sealer->store().set_attestations(2, bytes_of("one two"));
  run();
  CHECK(receiver.amendments == Texts{"2 one two"});
}

TEST_CASE_METHOD(FollowedLog,
                 "a receiver that has gone back is refilled, with what was amended before there") {
  log.sealer->store().set_attestations(2, bytes_of("one"));
  run();
  receiver.wants = 4;
  start();
  CHECK(stop() == numbers_between(4, seals()));
  CHECK(receiver.amendments == std::vector<std::string>{"2 one"});
}

TEST_CASE_METHOD(FollowedLog, "more attestations than are watched at once are all found, and once") {
  output::AmendmentMarks marks;
  StoreWriter& writer = log.sealer->store();
  writer.transact([&] {
    for (std::int64_t seal = 0; seal < 3000; ++seal) writer.set_attestations(seal, bytes_of("x"));
  });
  ReadOnlyStore store(log.folder.store(), log.host.sqlite_vfs());
  Numbers found;
  for (bool has_more = true; has_more;) {
    const auto news = marks.take_news(store, 3000);
    found.insert(found.end(), news.seals.begin(), news.seals.end());
    has_more = news.has_more;
  }
  CHECK(found == numbers_between(0, 3000));
  CHECK(marks.take_news(store, 3000).seals.empty());
}

TEST_CASE_METHOD(FollowedLog, "a seal that is damaged or gone is reported, and the rest are sent") {
  const bool is_gone = GENERATE(false, true);
  const std::int64_t lost = seals() - 2;
  log.stop();
  log.sql(fmt::format(
      fmt::runtime(is_gone
                       ? "DELETE FROM seals WHERE number = {}"
                       : "DELETE FROM records WHERE seq = (SELECT first_seq FROM seals WHERE number = {})"),
      lost));
  log.start();
  Numbers expected = numbers_between(0, seals());
  std::erase(expected, lost);
  CHECK(run() == expected);
  CHECK_THAT(events.at(0),
             mentions(is_gone ? "pruned before they were shipped" : "is damaged and was not shipped"));
}

}  // namespace
}  // namespace ratchetlog::test
