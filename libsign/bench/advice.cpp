#include "libsign/bench/advice.hpp"

#include <cmath>

#include "libsign/bench/table.hpp"
#include "libsign/core/hash.hpp"
#include "libsign/core/signer.hpp"

namespace ratchetlog::sign::bench {
namespace {

constexpr double kDay = 86400;

// Uses the inner interface, as a construction does.
void add_base_operations(const Scheme& base, std::vector<Operation>& operations) {
  const auto generate = [&base] {
    Meter unwatched;
    return base.generate(Secret::random(kSeedSize).expose(), unwatched);
  };
  const auto sign = [](Signer& signer) {
    Signature signature;
    signer.sign(0, Digest{}, signature);
    return signature.bytes;
  };
  std::shared_ptr<Signer> signer = generate();
  const Buffer key = to_buffer(signer->public_key());
  const Buffer signature = sign(*signer);
  operations.emplace_back(generate);
  operations.emplace_back([=]() mutable {
    if (signer->signatures_left() == 0) signer = generate();
    sign(*signer);
  });
  operations.emplace_back([=, &base] {
    if (!base.verifier(key)->accepts(0, Digest{}, signature))
      throw Error(base.spec() + " rejected its own signature");
  });
}

void print_advice_as_json(const Workload& workload, const std::vector<Candidate>& ranked,
                          const Candidate& best, double longest_wait) {
  const Usage usage = workload.usage();
  const Lifetime lifetime = workload.periods();
  fmt::print(R"({{"cheapest": "{}", "periods": {}, "min_periods": {}, "max_periods": {}, )", best.spec,
             lifetime.most, lifetime.least, lifetime.capacity);
  fmt::print(R"("r1": {:.6g}, "r2": {:.6g}, "candidates": [)", usage.r1, usage.r2);
  for (const Candidate& each : ranked) {
    fmt::print("{}\n ", &each == &ranked.front() ? "" : ",");
    fmt::print(R"({{"scheme": "{}", "m1": {:.6g}, "m2": {:.6g}, "m3": {:.6g}, )", each.spec,
               each.costs.m1(usage), each.costs.m2(usage), each.costs.m3(usage));
    fmt::print(R"("keygen": {:.4g}, "slowest_update": {:.4g}, "fits": {}}})", each.keygen,
               each.slowest_update, each.fits(longest_wait));
  }
  fmt::print("]}}\n");
}

}  // namespace

Lifetime Workload::periods() const {
  const auto periods_in = [&](double seconds) {
    const double periods = std::ceil(seconds / key_interval);
    if (periods > kMostModelledPeriods) throw Error("that lifetime has 2^32 key intervals or more");
    return std::max(static_cast<std::uint64_t>(periods), std::uint64_t{1});
  };
  if (lifetime) {
    if (max_lifetime && *max_lifetime < *lifetime) throw Error("--max-lifetime must be at least --lifetime");
    return {periods_in(*lifetime), periods_in(*lifetime), periods_in(max_lifetime.value_or(*lifetime))};
  }
  // With short intervals, no modelled key lasts a century.
  const double longest =
      max_lifetime.value_or(std::min(100 * kYear, (kMostModelledPeriods - 1) * key_interval));
  return {periods_in(std::min(kDay, longest)), periods_in(longest)};
}

std::string described(const Lifetime& lifetime) {
  if (lifetime.least < lifetime.most) return fmt::format("{} to {} periods", lifetime.least, lifetime.most);
  if (lifetime.most < lifetime.capacity)
    return fmt::format("{} of {} periods", lifetime.most, lifetime.capacity);
  return fmt::format("{} periods", lifetime.most);
}

// A batch opens with a message and takes in all that arrive within the delay. Each period adds a closing.
Usage Workload::usage() const {
  const double messages_per_second = messages_per_day / kDay;
  const double batches_per_second = messages_per_second / (1 + messages_per_second * batch_delay);
  return {
      .r1 = verifications_per_signature, .r2 = 1 + batches_per_second * key_interval, .in_order = in_order};
}

std::vector<PricedBase> price_bases(const std::vector<SchemePtr>& bases, double seconds_each) {
  show_activity("measuring the bases");
  std::vector<Operation> operations{[] { tagged_hash("node", std::uint64_t{1}, Digest{}, Digest{}); }};
  for (const SchemePtr& base : bases) {
    if (base->periods() != 1) throw Error(base->spec() + " is not a base: it has more than one period");
    add_base_operations(*base, operations);
  }
  const std::vector<double> seconds = time_in_turns(operations, seconds_each);
  std::vector<PricedBase> priced;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    priced.push_back(
        {bases[i]->spec(), {seconds[3 * i + 1], seconds[3 * i + 2], seconds[3 * i + 3], seconds[0]}});
  }
  show_activity("");
  return priced;
}

void print_advice(const Workload& workload, const std::vector<Candidate>& candidates, double longest_wait,
                  bool as_json) {
  const Usage usage = workload.usage();
  const Candidate& best = cheapest(candidates, usage, longest_wait);
  std::vector<Candidate> ranked = candidates;
  std::ranges::sort(ranked, {}, [&](const Candidate& each) { return each.costs.m3(usage); });
  if (as_json) return print_advice_as_json(workload, ranked, best, longest_wait);

  fmt::print("{}; R1 = {:g} verifications per signature; R2* = {:.1f} signatures per update\n\n",
             described(workload.periods()), usage.r1, usage.r2);
  Table table{{"scheme", "M1", "M2*", "M3*", "keygen", "slowest update", ""}};
  for (const Candidate& each : ranked) {
    table.push_back({each.spec, format_seconds(each.costs.m1(usage)), format_seconds(each.costs.m2(usage)),
                     format_seconds(each.costs.m3(usage)), format_seconds(each.keygen),
                     format_seconds(each.slowest_update), each.fits(longest_wait) ? "" : "over --max-wait"});
  }
  print_table(table);

  const double verifications_per_day = usage.r1 * usage.r2 * kDay / workload.key_interval;
  const auto daily = [&](const Candidate& each) {
    return format_seconds(each.costs.m3(usage) * verifications_per_day);
  };
  fmt::print("\nCheapest: {}, at {} of CPU a day for the signer and all verifiers.\n", best.spec,
             daily(best));
  if (&best != &candidates.front()) {
    fmt::print("{} takes {} a day, and needs no lifetime chosen in advance.\n", candidates.front().spec,
               daily(candidates.front()));
  }
  if (!workload.lifetime) fmt::print("Each scheme is priced at the lifetime that makes it dearest.\n");
  if (!usage.in_order)
    fmt::print("That prices each verification by itself. For verifying whole logs, add --in-order.\n");
}

}  // namespace ratchetlog::sign::bench
