// The constructions, beside the figures of Cronin, Jamin, Malkin and McDaniel.
#include <cmath>

#include "libsign/bench/comparisons.hpp"
#include "libsign/bench/cost_model.hpp"
#include "libsign/bench/measure.hpp"
#include "libsign/bench/table.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign::bench {
namespace {

// From Cronin, Jamin, Malkin and McDaniel, in milliseconds over the first 255 periods: the base (whose update
// is a key generation), then tree, iterated sum, product and MMM.
using PaperCosts = std::array<UnitCosts, 5>;
constexpr PaperCosts kPaperRsa{
    {{10.5, 0.540, 352}, {10.5, 4.47, 654}, {10.5, 0.576, 1610}, {10.5, 1.08, 997}, {10.5, 1.08, 1320}}};
constexpr PaperCosts kPaperEcdsa{
    {{3.75, 7.61, 3.68}, {3.75, 66.7, 14.9}, {3.75, 7.45, 18.5}, {3.75, 14.9, 12.0}, {3.75, 14.9, 15.2}}};

// The most that forward security can cost someone who picks the best construction, for R1 and R2* from 1 up.
double worst_overhead(const PaperCosts& costs) {
  double worst = 0;
  for (int r1 = 0; r1 <= 60; ++r1) {
    for (int r2 = 0; r2 <= 60; ++r2) {
      const Usage usage{std::pow(10, r1 / 10.0), std::pow(10, r2 / 10.0)};
      double best = costs[1].m3(usage);
      for (const UnitCosts& other : std::span(costs).subspan(2)) best = std::min(best, other.m3(usage));
      worst = std::max(worst, best / costs[0].m3(usage));
    }
  }
  return worst;
}

void add_constructions(Table& table, const std::string& base, const PaperCosts& paper, double seconds_each) {
  const std::vector<std::string> specs{
      base, fmt::format("bmtree({},8)", base), fmt::format("isum({},8)", base),
      fmt::format("product(isum({0},4),isum({0},4))", base), fmt::format("mmm({},8)", base)};
  const std::vector<Measurement> measured =
      measure(parse_all(Registry(), specs), {.periods = 255, .seconds = seconds_each, .whole_walk = true});
  PaperCosts ours{};
  std::ranges::transform(measured, ours.begin(), [](const Measurement& each) {
    return UnitCosts{each.sign, each.verify, each.amortised_update()};
  });
  // The updates pay the mean, which for a search for primes is above the median.
  ours[0].update = measured[0].mean_keygen;
  for (std::size_t i = 1; i < specs.size(); ++i) {
    add_comparison(table, specs[i] + " verify / the base's", paper[i].verify / paper[0].verify,
                   ours[i].verify / ours[0].verify);
  }
  for (std::size_t i = 1; i < specs.size(); ++i) {
    add_comparison(table, specs[i] + " Cu / the base's keygen", paper[i].update / paper[0].update,
                   ours[i].update / ours[0].update);
  }
  add_comparison(table, base + " keygen, mean / median", {}, measured[0].mean_keygen / measured[0].keygen);
  add_comparison(table, "best M3* / " + base + "'s, at worst", worst_overhead(paper), worst_overhead(ours));
}

}  // namespace

void print_construction_ratios(double seconds_each) {
  Table table{{"ratio", "paper", "here"}};
  add_constructions(table, "rsa-1024", kPaperRsa, seconds_each);
  add_constructions(table, "ecdsa-k163", kPaperEcdsa, seconds_each);
  print_table(table);
}

}  // namespace ratchetlog::sign::bench
