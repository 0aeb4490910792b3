#include "schema/source/stored_tree.hpp"

#include "daemon/output/publish/publisher.hpp"
#include "schema/files/load.hpp"
#include "schema/log/merkle/proof.hpp"
#include "tests/rig/thief.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// By size, from all the leaves.
std::vector<Digest> every_root(StoreQueries& store) {
  merkle::Range tree;
  std::vector<Digest> roots{tree.root()};
  for (std::int64_t number = 0; number <= store.newest_seal()->seal.number; ++number) {
    for (const Digest& leaf : store.leaves(*store.newest_seal(number)).value_or(std::vector<Digest>())) {
      tree.append(merkle::Range::of_leaves(tree.end(), std::span(&leaf, 1)));
      roots.push_back(tree.root());
    }
  }
  return roots;
}

bool is_proved(StoreQueries& store, const std::vector<Digest>& roots, std::size_t older, std::size_t newer) {
  const auto proof =
      consistency_proof(store, static_cast<std::int64_t>(older), static_cast<std::int64_t>(newer));
  return proof && merkle::proves_consistency({older, roots.at(older)}, {newer, roots.at(newer)}, *proof);
}

}  // namespace

TEST_CASE("a consistency proof can be built between any two sizes") {
  TestLog log;
  log.start();
  for (const int count : {1, 5, 2, 9, 1, 1, 13}) {
    log.send_numbered(count);
    if (count > 1) log.wait(count % 2 == 0 ? 3 * kMinute : kMinute);
  }
  StoreQueries& store = log.sealer->store().queries();
  const std::vector<Digest> roots = every_root(store);
  REQUIRE(roots.size() == 35);
  for (std::size_t newer = 1; newer < roots.size(); ++newer) {
    for (std::size_t older = 1; older <= newer; ++older) {
      if (!is_proved(store, roots, older, newer)) FAIL(older << " to " << newer);
    }
  }
  CHECK_FALSE(consistency_proof(store, 3, 35));
}

TEST_CASE("a proof over a long absence reads only a few batches") {
  TestLog log;
  log.start();
  for (int batch = 0; batch < 40; ++batch) {
    log.send_numbered(100);
    log.wait(kMinute);
  }
  log.stop();
  const auto roots = every_root(StoreWriter(log.folder.store(), log.host.sqlite_vfs()).queries());
  // From 102 to 4003, the siblings end at 104, 112, 128, 256, 512, 1024, 2048 and 4003.
  log.sql(
      "UPDATE seals SET leaves = NULL WHERE count = 100 AND first_seq "
      "NOT IN (102, 202, 502, 1002, 2002, 3902);"
      "DELETE FROM records");
  StoreWriter store(log.folder.store(), log.host.sqlite_vfs());
  CHECK(is_proved(store.queries(), roots, 102, 4003));
  CHECK_FALSE(consistency_proof(store.queries(), 302, 4003));
}

TEST_CASE("a proof starts at a prune's edge, and not before it") {
  TestLog log;
  log.start();
  // The second batch keeps a frontier of its own, which goes with it.
  for (const int count : {10, 1100, 10}) {
    log.send_numbered(count);
    log.wait(kMinute);
  }
  const std::vector<Digest> roots = every_root(log.sealer->store().queries());
  Thief(log).prune_before(4, log.host.wall());
  StoreWriter store(log.folder.store(), log.host.sqlite_vfs());
  CHECK(is_proved(store.queries(), roots, 1112, 1122));
  CHECK_FALSE(consistency_proof(store.queries(), 12, 1122));
}

TEST_CASE("what is published is the last closing seal, however many follow it") {
  TestLog log;
  log.start();
  log.wait(kMinute);
  const Checkpoint closing = publish::last_closed_checkpoint(*log.sealer);
  CHECK(closing.seal.period == 2);
  CHECK(closing.seal.hash() == log.sealer->head().next.previous);
  for (int batch = 0; batch < 20; ++batch) {
    log.send_numbered(1);
    CHECK(publish::last_closed_checkpoint(*log.sealer).text() == closing.text());
  }
}

TEST_CASE("no checkpoint is published while its key is still on the disk") {
  for (int good_operations = 0;; ++good_operations) {
    TestLog log;
    log.start();
    int left = good_operations;
    log.host.before_operation = [&] { return left-- > 0; };
    CHECK_NOTHROW(publish::last_closed_checkpoint(*log.sealer));
    try {
      log.sealer->close_period(kMinute);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
    const bool has_failed = left < 0;
    if (log.sealer->head().next.period == 3 && has_failed) {
      CHECK_THROWS(publish::last_closed_checkpoint(*log.sealer));
      log.host.before_operation = [] { return true; };
      CHECK(publish::last_closed_checkpoint(*log.sealer).seal.period == 2);
      CHECK(load_secret_key(log.folder.secret_key()).period == 3);
      return;
    }
    log.host.before_operation = [] { return true; };
    REQUIRE(has_failed);
  }
}

}  // namespace ratchetlog::test
