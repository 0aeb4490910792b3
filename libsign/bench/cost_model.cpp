#include "libsign/bench/cost_model.hpp"

#include <fmt/core.h>

#include <bit>

#include "libsign/core/encoding.hpp"
#include "ratchetlog/sign/error.hpp"

namespace ratchetlog::sign::bench {
namespace {

constexpr Work kCertificate{.signatures = 1, .hashes = 1};
constexpr Work kCertifiedKey{.generations = 1, .signatures = 1, .hashes = 3};
constexpr unsigned kMmmTopDepth = 5;

double real(std::uint64_t count) { return static_cast<double>(count); }
unsigned bits_in(std::uint64_t value) { return static_cast<unsigned>(64 - std::countl_zero(value)); }

// Each also has its seed split off and is hashed into a tree.
Work leaves(std::uint64_t count) { return {.generations = real(count), .hashes = 4 * real(count)}; }

Work isum_keygen(unsigned depth) { return leaves(power_of_two(depth) + 1); }
Work isum_slowest_update(unsigned depth) { return leaves(1 + depth / 2); }
Work isum_verification(unsigned depth) { return {.verifications = 1, .hashes = depth + 1.0}; }

// The new leaf, and a leaf every other step for each height that has a right sibling to come (see
// MovingPath).
Work isum_updates(unsigned depth, std::uint64_t steps) {
  steps = std::min(steps, power_of_two(depth) - 1);
  Work work = leaves(steps);
  for (unsigned height = 0; height < depth; ++height) {
    const std::uint64_t ahead =
        (std::min(steps, power_of_two(depth) - power_of_two(height + 1)) + height % 2) / 2;
    work = work + leaves(ahead) + Work{.hashes = real(ahead * height) / 2};
  }
  return work;
}

Design isum_design(const std::string& base, unsigned depth, std::uint64_t periods) {
  return {"isum",
          fmt::format("isum({},{})", base, depth),
          isum_keygen(depth),
          isum_updates(depth, periods - 1),
          isum_slowest_update(depth),
          isum_verification(depth)};
}

Design bmtree_design(const std::string& base, unsigned depth, std::uint64_t periods) {
  const Work whole_path = 2.0 * depth * kCertifiedKey;
  const double expansions = real(periods - 1) - std::popcount(periods - 1);
  return {"bmtree",
          fmt::format("bmtree({},{})", base, depth),
          whole_path + leaves(1),
          2 * expansions * kCertifiedKey,
          whole_path,
          {.verifications = depth + 1.0, .hashes = real(depth)}};
}

Design product_design(const std::string& base, unsigned top, unsigned bottom, std::uint64_t periods) {
  const std::uint64_t finished_epochs = (periods - 1) >> bottom;
  const Work new_epoch = isum_keygen(bottom) + kCertificate;
  const Work first_top_update = isum_updates(top, 1);
  return {"product",
          fmt::format("product(isum({0},{1}),isum({0},{2}))", base, top, bottom),
          isum_keygen(top) + new_epoch + first_top_update,
          real(finished_epochs) * (new_epoch + isum_updates(bottom, power_of_two(bottom))) +
              isum_updates(bottom, (periods - 1) % power_of_two(bottom)) +
              isum_updates(top, finished_epochs + 1) + -1 * first_top_update,
          new_epoch + isum_slowest_update(top),
          isum_verification(top) + isum_verification(bottom)};
}

Design mmm_design(const std::string& base, std::uint64_t periods) {
  const unsigned last_epoch = bits_in(periods) - 1;
  const std::uint64_t last_steps = periods - power_of_two(last_epoch);
  const Work first_top_update = isum_updates(kMmmTopDepth, 1);
  Work updates = isum_updates(kMmmTopDepth, last_epoch + 1) + -1 * first_top_update + leaves(2 * last_steps);
  for (unsigned epoch = 1; epoch <= last_epoch; ++epoch) {
    updates = updates + isum_keygen(epoch) + kCertificate +
              isum_updates(epoch, epoch == last_epoch ? last_steps : power_of_two(epoch));
  }
  return {"mmm",
          fmt::format("mmm({})", base),
          isum_keygen(kMmmTopDepth) + isum_keygen(0) + kCertificate + first_top_update,
          updates,
          isum_slowest_update(last_epoch) + leaves(2),
          isum_verification(kMmmTopDepth) + isum_verification(last_epoch)};
}

// One for each design.
std::vector<Candidate> priced_designs(const PricedBase& base, std::uint64_t periods, std::uint64_t capacity) {
  std::vector<Candidate> candidates;
  for (const Design& design : designs_for(base.spec, periods, capacity)) {
    const double verify = seconds_of(design.last_verification, base.prices);
    candidates.push_back(
        {.family = design.construction + " over " + base.spec,
         .spec = design.spec,
         .costs = {.sign = base.prices.signatures,
                   .verify = verify,
                   .update = seconds_of(design.keygen + design.all_updates, base.prices) / real(periods),
                   .credential = verify - base.prices.verifications},
         .keygen = seconds_of(design.keygen, base.prices),
         .slowest_update = seconds_of(design.slowest_update, base.prices)});
  }
  return candidates;
}

// Verifying and the slowest update only grow with the periods used. The mean update can also fall.
std::vector<Candidate> designs_at_their_dearest(const PricedBase& base, const Lifetime& lifetime) {
  std::vector<Candidate> dearest = priced_designs(base, lifetime.most, lifetime.capacity);
  for (std::uint64_t periods = lifetime.least; periods < lifetime.most; periods *= 2) {
    const std::vector<Candidate> earlier = priced_designs(base, periods, lifetime.capacity);
    for (std::size_t i = 0; i < dearest.size(); ++i)
      dearest[i].costs.update = std::max(dearest[i].costs.update, earlier[i].costs.update);
  }
  return dearest;
}

}  // namespace

Work operator+(const Work& a, const Work& b) {
  return {a.generations + b.generations, a.signatures + b.signatures, a.verifications + b.verifications,
          a.hashes + b.hashes};
}

Work operator*(double times, const Work& work) {
  return {times * work.generations, times * work.signatures, times * work.verifications, times * work.hashes};
}

double seconds_of(const Work& counts, const Work& prices) {
  return counts.generations * prices.generations + counts.signatures * prices.signatures +
         counts.verifications * prices.verifications + counts.hashes * prices.hashes;
}

std::vector<Design> designs_for(const std::string& base, std::uint64_t periods, std::uint64_t capacity) {
  const unsigned depth = std::max(bits_in(std::max(periods, capacity) - 1), 1U);
  std::vector<Design> designs{mmm_design(base, periods), isum_design(base, depth, periods),
                              bmtree_design(base, depth, periods)};
  for (unsigned bottom = 1; bottom < depth; ++bottom) {
    designs.push_back(product_design(base, depth - bottom, bottom, periods));
  }
  return designs;
}

std::vector<Candidate> candidates_for(const std::vector<PricedBase>& bases, const Lifetime& lifetime,
                                      double longest_wait) {
  const auto rank = [&](const Candidate& candidate) {
    const bool fits = candidate.fits(longest_wait);
    return std::pair(!fits, fits ? candidate.costs.update : candidate.keygen);
  };
  std::vector<Candidate> candidates;
  for (const PricedBase& base : bases) {
    for (Candidate& candidate : designs_at_their_dearest(base, lifetime)) {
      if (candidates.empty() || candidates.back().family != candidate.family) {
        candidates.push_back(std::move(candidate));
      } else if (rank(candidate) < rank(candidates.back())) {
        candidates.back() = std::move(candidate);
      }
    }
  }
  return candidates;
}

const Candidate& cheapest(const std::vector<Candidate>& candidates, const Usage& usage, double longest_wait) {
  const Candidate& best = *std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
    return std::pair(!candidate.fits(longest_wait), candidate.costs.m3(usage));
  });
  if (!best.fits(longest_wait)) throw Error("no scheme generates and updates its key within --max-wait");
  return best;
}

}  // namespace ratchetlog::sign::bench
