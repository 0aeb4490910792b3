// The stricter trust rule, against an intruder with the key.
#include "daemon/output/publish/publisher.hpp"
#include "schema/base/codecs.hpp"
#include "schema/source/stored_tree.hpp"
#include "schema/store/newest_checkpoint.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/attest/parties.hpp"
#include "tests/unit/test.hpp"
#include "verifier/options/attesters.hpp"
#include "verifier/output/summary.hpp"

namespace ratchetlog::test {
namespace {

using Texts = std::vector<std::string>;

// Periods 2, 3 and 4 hold two messages each. Then the daemon stops, and an hour later its key is stolen.
struct WitnessedLog : TestLog {
  WitnessedLog() : TestLog({.policy = {.min_retention = kMinute}}) {
    start();
    for (int period = 2; period <= 4; ++period) {
      send_numbered(1);
      send_numbered(1);
      wait(kMinute);
      closings.emplace(period, publish::last_closed_checkpoint(*sealer));
    }
    stop();
    closings.emplace(5, newest_checkpoint(folder.store()));
    stopped_at = host.wall();
    wait(kHour);
    break_in = host.wall();
  }

  void attach(std::int64_t seal, const std::string& lines) const {
    sql(fmt::format("INSERT OR REPLACE INTO attestations VALUES ({}, x'{}')", seal, to_hex(bytes_of(lines))));
  }
  std::string cosigned(int period) const { return cosigned(period, alice); }
  std::string cosigned(int period, const TestWitness& witness) const {
    return witness.cosign(closings.at(period), closings.at(period).seal.sealed_at);
  }
  void cosign_every_period() const {
    for (const auto& [period, closing] : closings) attach(closing.seal.number, cosigned(period));
  }
  std::int64_t closing_of(int period) const { return closings.at(period).seal.number; }

  std::string frontier_of(std::int64_t size) {
    const auto tree = frontier_at(StoreWriter(folder.store(), host.sqlite_vfs()).queries(), size);
    return std::string(text_of(tree.value().nodes()));
  }

  Checked check_strictly(bool partial = false) const {
    Request strict = request();
    strict.partial = partial;
    strict.break_in.time = break_in;
    strict.attesters = load_attesters(options, given);
    return check(strict);
  }
  Texts trusted(bool partial = false) const { return check_strictly(partial).messages(Trust::kTrusted); }
  Texts messages(int first, int end) const { return {sent.begin() + first, sent.begin() + end}; }

  void give(const std::string& note) {
    given.push_back(scratch / fmt::format("given{}", given.size()));
    set_file_content(given.back(), note);
  }

  // As if the daemon had started again a minute after its stop, and gone on for some periods.
  void invent_the_downtime() {
    Thief thief(*this);
    thief.close(stopped_at + kMinute, stopped_at + 2 * kMinute);
    thief.write("forged", stopped_at + kMinute);
    thief.close(stopped_at + 2 * kMinute, stopped_at + 3 * kMinute);
  }

  TestWitness alice{"alice.example"};
  TestWitness bob{"bob.example"};
  TestAuthority authority{scratch / "tsa.pem", TestHost::kFirstMorning - kDay,
                          TestHost::kFirstMorning + kDay};
  AttestOptions options{.witnesses = {alice.key().text()}};
  Texts given;
  std::map<int, Checkpoint> closings;
  Micros stopped_at = 0;
  std::optional<Micros> break_in;
};

}  // namespace

TEST_CASE_METHOD(WitnessedLog, "a key stolen while the daemon was down cannot invent the downtime") {
  const bool by_stamps = GENERATE(false, true);
  if (by_stamps) options = {.tsa_roots = {authority.root}};
  attach(closing_of(5), by_stamps ? authority.stamp(closings.at(5), stopped_at) : cosigned(5));
  invent_the_downtime();
  // He has the submission key too, and gets his own history vouched for, at the true time.
  const Checkpoint his = newest_checkpoint(folder.store());
  attach(his.seal.number, alice.cosign(his, *break_in) + authority.stamp(his, *break_in));

  // The log alone cannot tell.
  CHECK(check_after_break_in(*break_in).messages(Trust::kTrusted).back() == "forged");
  const Checked checked = check_strictly();
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == sent);
  CHECK(checked.messages(Trust::kSuspect) == Texts{"forged"});
  CHECK(checked.report.attested.until() == stopped_at);

  // Even someone who knows of no break-in is told how late that entry was vouched for.
  break_in.reset();
  CHECK_THAT(sentences_of(check_strictly().report.attested).back(),
             mentions("records from 9 on, as much as 59min after the time that they claim"));
}

TEST_CASE_METHOD(WitnessedLog, "without a break-in, the report says how far the log is vouched for") {
  attach(closing_of(3), cosigned(3));
  break_in.reset();
  const Checked checked = check_strictly();
  CHECK(checked.outcome() == "intact");
  CHECK(checked.messages(Trust::kTrusted) == sent);
  CHECK(sentences_of(checked.report.attested) ==
        Texts{"6 records up to record 5, until 2026-03-04 08:01:59 UTC, by witness alice.example"});
}

TEST_CASE_METHOD(WitnessedLog, "a word counts only if it is more than two seconds before the break-in") {
  attach(closing_of(5), alice.cosign(closings.at(5), *break_in - 2 * kSecond));
  CHECK(trusted().empty());
  attach(closing_of(5), alice.cosign(closings.at(5), *break_in - 3 * kSecond));
  CHECK(trusted() == sent);
}

TEST_CASE_METHOD(WitnessedLog, "a quorum need not vouch at the same seal") {
  attach(closing_of(2), cosigned(2, bob) + cosigned(2, bob));
  attach(closing_of(3), authority.stamp(closings.at(3), stopped_at));
  attach(closing_of(4), cosigned(4) + cosigned(4) + cosigned(4, TestWitness("stranger.example")));
  options = {{alice.key().text(), bob.key().text()}, {authority.root}};
  CHECK(trusted() == messages(0, 2));
  options.quorum = "2";
  CHECK(trusted() == messages(0, 4));
  options.quorum = "1";
  CHECK(trusted() == messages(0, 6));
  options = {.tsa_roots = {authority.root, authority.root}};
  CHECK(trusted().empty());
}

TEST_CASE_METHOD(WitnessedLog, "moving or forging attestations gains no trust, and is a finding") {
  options = {{alice.key().text()}, {authority.root}, "1"};
  cosign_every_period();
  invent_the_downtime();
  const Checkpoint his = newest_checkpoint(folder.store());
  SignatureLine impostor = SignatureLine::parse_all(bob.cosign(his, stopped_at))->front();
  impostor.name = alice.key().name;
  impostor.key_id = alice.key().id();
  for (const std::string& lines : {cosigned(5), authority.stamp(closings.at(5), stopped_at), impostor.text(),
                                   SignatureLine{"rfc3161", 0, {1}}.text(), std::string("junk")}) {
    attach(his.seal.number, lines);
    const Checked checked = check_strictly();
    CHECK(checked.outcome() == "bad-seal");
    CHECK(checked.messages(Trust::kTrusted) == sent);
  }

  const TestAuthority his_own(scratch / "his.pem", 0, *break_in);
  attach(his.seal.number, his_own.stamp(his, stopped_at));
  CHECK(trusted() == sent);
  CHECK_THAT(check_strictly().report.notes.back(), mentions("do not verify under the roots given"));
}

TEST_CASE_METHOD(WitnessedLog,
                 "a stamp got before the break-in, for a tree planned in advance, is of no use") {
  options = {.tsa_roots = {authority.root}};
  invent_the_downtime();
  Checkpoint planned = newest_checkpoint(folder.store());
  planned.signature.back() ^= 1;  // All but the signature he could have worked out.
  attach(planned.seal.number, authority.stamp(planned, stopped_at));
  CHECK(trusted().empty());
}

TEST_CASE_METHOD(WitnessedLog, "a thief's seal that repeats a witnessed root lends his records nothing") {
  const Seal witnessed = closings.at(4).seal;
  const std::string frontier = frontier_of(8);
  const std::string frontier_before = frontier_of(7);
  Thief thief(*this);
  thief.cut_from(closing_of(4) - 1);
  const auto repeat_root = [&](Seal& seal) { seal.root = witnessed.root; };
  thief.write("forged", stopped_at, repeat_root);
  thief.close(stopped_at, stopped_at + kMinute, repeat_root);
  attach(closing_of(4), cosigned(4));
  sql(fmt::format("UPDATE seals SET frontier = x'{}' WHERE number = {}", to_hex(bytes_of(frontier)),
                  closing_of(4)));
  CHECK(std::ranges::count(trusted(), "forged") == 0);

  // In a slice that starts with his batch, no other check can see it.
  sql(
      fmt::format("DELETE FROM seals WHERE number < {}; DELETE FROM records WHERE seq < 7;"
                  "DELETE FROM key_paths WHERE period < 6",
                  closing_of(4) - 1));
  if (GENERATE(false, true)) attach(closing_of(4) - 1, frontier_before);
  const Checked slice = check_strictly(true);
  CHECK(slice.outcome() == "exposed");
  CHECK(slice.messages(Trust::kSuspect) == Texts{"forged"});
}

TEST_CASE_METHOD(WitnessedLog, "damage costs only the trust of the records that it cuts off from a root") {
  cosign_every_period();
  sql(fmt::format("DELETE FROM seals WHERE number = {}", closing_of(3) - 1));
  const Checked checked = check_strictly();
  CHECK(checked.messages(Trust::kSuspect) == messages(2, 3));
  CHECK(checked.messages(Trust::kTrusted) == Texts{"message 0", "message 1", "message 4", "message 5"});
}

TEST_CASE_METHOD(WitnessedLog,
                 "one word covers a crash, a successor and a period that a lost key left open") {
  start();
  send_numbered(1);
  crash();
  start();
  rekey(sign::kDefaultSpec);
  send_numbered(1);
  crash();
  std::filesystem::remove(folder.secret_key());
  const LogKeyPtr fresh = load_key(rekey_afresh());
  start();
  send_numbered(1);
  wait(kMinute);
  const Checkpoint closing = publish::last_closed_checkpoint(*sealer);
  send_numbered(1);
  stop();
  attach(closing.seal.number, alice.cosign(closing, closing.seal.sealed_at));

  Request strict = request();
  strict.keys.push_back(fresh);
  strict.break_in.time = host.wall() + kHour;
  strict.attesters = load_attesters(options);
  const Checked checked = check(strict);
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == messages(0, 9));
  CHECK(checked.messages(Trust::kSuspect) == messages(9, 10));
}

TEST_CASE_METHOD(WitnessedLog, "a pruned log is vouched for from the prune's edge") {
  attach(closing_of(2), cosigned(2));
  attach(closing_of(5), cosigned(5));
  Thief(*this).prune_before(3, stopped_at);
  const Checked checked = check_strictly();
  CHECK(checked.outcome() == "exposed");
  CHECK(checked.messages(Trust::kTrusted) == messages(2, 6));
}

TEST_CASE_METHOD(WitnessedLog, "a slice is vouched for from its first frontier") {
  cosign_every_period();
  const std::int64_t first = closing_of(3) - 1;
  const std::string before = frontier_of(5);
  sql(fmt::format("DELETE FROM seals WHERE number < {}; DELETE FROM records WHERE seq < 5", first));
  CHECK(trusted(true) == messages(4, 6));
  attach(first, before);
  CHECK(trusted(true) == messages(3, 6));
}

TEST_CASE_METHOD(WitnessedLog, "a checkpoint kept elsewhere makes up for attestations that were removed") {
  CHECK(trusted().empty());
  options.tsa_roots = {authority.root};
  give(closings.at(3).text() + cosigned(3) + authority.stamp(closings.at(3), stopped_at));
  CHECK(trusted() == messages(0, 4));
  give(closings.at(4).text() + cosigned(3));
  CHECK_THROWS_WITH(trusted(), mentions("damaged checkpoint: the cosignature of witness alice.example"));
}

TEST_CASE_METHOD(WitnessedLog, "a witness's own copy exposes a log that was put back or forked") {
  const Image stopped = image();
  start();
  send_numbered(1);
  stop();
  const Checkpoint later = newest_checkpoint(folder.store());
  give(head_text(later.name, {12, later.seal.root}) + "\n" + alice.cosign(later, stopped_at));
  CHECK(is_witness_copy(load_attesters(options, given).get(), given.front()));
  CHECK(check_strictly().outcome() == "exposed");
  CHECK(trusted() == sent);

  write_image(folder.path, stopped);
  CHECK(check_strictly().outcome() == "rollback 9-11");
  start();
  send_numbered(GENERATE(1, 5));
  stop();
  CHECK(check_strictly().has(Fault::kFork));
  CHECK(trusted().empty());
}

TEST_CASE("a set of periods joins runs that touch") {
  PeriodSet set;
  for (const auto& [first, last] : {std::pair{8, 9}, {1, 2}, {5, 5}, {4, 3}, {6, 7}, {12, 14}, {13, 13}})
    set.add(first, last);
  std::string members;
  for (int period = 0; period < 16; ++period) members += set.contains(period) ? 'x' : '.';
  CHECK(members == ".xx..xxxxx..xxx.");
}

}  // namespace ratchetlog::test
