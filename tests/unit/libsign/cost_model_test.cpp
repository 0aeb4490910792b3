#include <cmath>

#include "libsign/bench/advice.hpp"
#include "tests/unit/libsign/spy.hpp"

namespace ratchetlog::sign::bench {
namespace {

const std::vector<PricedBase> kPaperBases{{"rsa-1024", {0.352, 0.0105, 0.00054, 0}}};

bool nearly_equal(double a, double b) { return std::abs(a - b) <= 1e-9 * b; }

}  // namespace

TEST_CASE("the model counts the base operations that the constructions really perform") {
  const std::uint64_t periods = GENERATE(as<std::uint64_t>(), 1, 2, 7, 8, 100, 255, 256);
  const std::uint64_t capacity = GENERATE(as<std::uint64_t>(), 0, 500);
  for (const Design& design : designs_for("spy", periods, capacity)) {
    CAPTURE(periods, design.spec);
    SpiedKey spied(design.spec);
    CHECK(spied.key.scheme()->periods() >= capacity);
    CHECK(spied.record.generations == design.keygen.generations);
    CHECK(spied.record.signatures == design.keygen.signatures);

    spied.record = {};
    while (spied.key.period() + 1 < periods) spied.key.update();
    CHECK(spied.record.generations == design.all_updates.generations);
    CHECK(spied.record.signatures == design.all_updates.signatures);

    REQUIRE(verifier_of(spied.key).accepts(periods - 1, kTestMessage, spied.key.sign(kTestMessage).bytes));
    CHECK(spied.record.verifications == design.last_verification.verifications);
  }
}

TEST_CASE("the metrics follow their definitions") {
  const UnitCosts costs{.sign = 6, .verify = 5, .update = 40, .credential = 4};
  const Usage usage{.r1 = 2, .r2 = 10};
  CHECK(costs.m1(usage) == 8);
  CHECK(costs.m2(usage) == 10);
  CHECK(costs.m3(usage) == 5 + 6.0 / 2 + 40.0 / (2 * 10));
  CHECK(costs.cv({.r1 = 2, .r2 = 8, .in_order = true}) == 1 + 4.0 / 8);
}

TEST_CASE("at the paper's RSA prices the tree wins when updates dominate, and the sum when verifying does") {
  const auto candidates = candidates_for(kPaperBases, {256}, 1e9);
  CHECK(cheapest(candidates, {1, 1}, 1e9).spec == "bmtree(rsa-1024,8)");
  CHECK(cheapest(candidates, {1000, 1000}, 1e9).spec == "isum(rsa-1024,8)");
}

TEST_CASE("a scheme that keeps the user waiting too long is not recommended") {
  const auto candidates = candidates_for(kPaperBases, {256}, 20);
  CHECK_THAT(cheapest(candidates, {1000, 1000}, 20).spec, mentions("product"));
  CHECK_THROWS_WITH(cheapest(candidates, {1, 1}, 0.1), mentions("--max-wait"));
}

TEST_CASE("room that is never used makes the iterated sum dear, and leaves mmm as it is") {
  const auto exact = candidates_for(kPaperBases, {255}, 1e9);
  const auto roomy = candidates_for(kPaperBases, {255, 255, 4096}, 1e9);
  CHECK(roomy[0].costs.update == exact[0].costs.update);
  CHECK(roomy[1].spec == "isum(rsa-1024,12)");
  CHECK(roomy[1].costs.update > 3.5 * exact[1].costs.update);  // Cronin and others measured 4.
}

TEST_CASE("an unknown lifetime prices each scheme at its dearest") {
  const Lifetime unknown{16, 1 << 20};
  const auto dearest = candidates_for(kPaperBases, unknown, 1e9);
  for (std::uint64_t periods = unknown.least; periods <= unknown.most; periods *= 2) {
    const auto known = candidates_for(kPaperBases, {periods, periods, unknown.capacity}, 1e9);
    for (std::size_t i = 0; i < known.size(); ++i)
      CHECK(known[i].costs.m3({1, 1}) <= dearest[i].costs.m3({1, 1}));
  }
  const Usage usage{1000, 1000};
  CHECK(cheapest(candidates_for(kPaperBases, {unknown.most}, 1e9), usage, 1e9).spec == "isum(rsa-1024,20)");
  CHECK(cheapest(dearest, usage, 1e9).spec == "mmm(rsa-1024)");

  CHECK(described(Workload{.key_interval = 3600, .lifetime = {}}.periods()) == "24 to 876600 periods");
  CHECK(Workload{.key_interval = 0.1, .lifetime = {}}.periods().capacity <= kMostModelledPeriods);
}

TEST_CASE("a workload's signatures are its batches and its closing seals") {
  CHECK(nearly_equal(Workload{.messages_per_day = 86400, .batch_delay = 0}.usage().r2, 61));
  CHECK(nearly_equal(Workload{.messages_per_day = 1e18}.usage().r2, 601));
  CHECK(Workload{.messages_per_day = 0}.usage().r2 == 1);
  CHECK(Workload{.key_interval = 7, .lifetime = 15}.periods().most == 3);
  CHECK_THROWS_AS(Workload{.key_interval = 0.001}.periods(), Error);
}

}  // namespace ratchetlog::sign::bench
