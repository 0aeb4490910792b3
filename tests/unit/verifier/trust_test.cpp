#include "verifier/rules/trust/trust.hpp"

#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

constexpr Micros kBreakIn = 100 * kSecond;
constexpr Micros kJustInTime = 98 * kSecond - 1;

// One letter a period: T if it is trusted.
std::string trusted(const std::vector<Closing>& closings) {
  TrustedPeriods periods(kBreakIn);
  for (const Closing& closing : closings) periods.add(closing);
  std::string letters;
  for (std::int64_t period = 0; period <= closings.back().period + 1; ++period)
    letters += periods.contains(period) ? 'T' : '-';
  return letters;
}

}  // namespace

TEST_CASE("a period needs its deadline and its closing both more than two seconds before the break-in") {
  CHECK(trusted({{0, 0, kJustInTime}, {1, kJustInTime, kBreakIn}}) == "TT-");
  CHECK(trusted({{0, 0, kJustInTime + 1}, {1, 1, 2}}) == "T--");
  CHECK(trusted({{0, 0, 10}, {1, kJustInTime + 1, 2}}) == "T--");
}

TEST_CASE("after an announced stop only the closing time counts") {
  CHECK(trusted({{0, 0, std::nullopt}, {1, kJustInTime, kBreakIn}}) == "TT-");
  CHECK(trusted({{0, 0, std::nullopt}, {1, kBreakIn, kBreakIn}}) == "T--");
}

TEST_CASE("trust that has ended does not come back by itself") {
  CHECK(trusted({{0, 0, kBreakIn}, {1, 1, std::nullopt}, {2, 2, 3}, {3, 3, 4}}) == "T----");
  CHECK(trusted({{0, 0, 1}, {2, 2, 3}, {3, 3, 4}}) == "T----");
  CHECK(trusted({{0, 0, 1}, {1, 1, 2, true}, {2, 2, 3}}) == "T---");
  CHECK(trusted({{1, 1, 2}, {2, 2, 3}}) == "----");
}

TEST_CASE("an accepted closing restarts trust, under its own deadline") {
  CHECK(trusted({{0, 0, kDay}, {1, kDay, 2}, {2, 2, 3, true, true}, {3, 3, 4}}) == "T--T-");
  CHECK(trusted({{5, kBreakIn, kDay, false, true}, {6, 3, 4}}) == "--------");
  CHECK(trusted({{5, 2, kBreakIn, false, true}, {6, 3, 4}}) == "-----T--");
}

TEST_CASE(
    "an untrusted entry is suspect or post-compromise by the time it claims, and the earliest knowledge "
    "wins") {
  TrustedPeriods periods(kBreakIn);
  periods.add({0, 0, 1});
  periods.add({1, 1, kBreakIn});
  CHECK(trust_of_entry({kBreakIn}, periods, 1, kBreakIn) == Trust::kTrusted);
  CHECK(trust_of_entry({kBreakIn}, periods, 2, kBreakIn - 1) == Trust::kSuspect);
  CHECK(trust_of_entry({kBreakIn}, periods, 2, kBreakIn) == Trust::kPostCompromise);
  CHECK(trust_of_entry({kBreakIn, 1}, periods, 1, 0) == Trust::kPostCompromise);
  CHECK(trust_of_entry({kBreakIn, 9}, periods, 2, 0) == Trust::kSuspect);
  CHECK(trust_of_entry({std::nullopt, 9}, periods, 8, 0) == Trust::kTrusted);
}

}  // namespace ratchetlog::test
