// The cost model of Cronin, Jamin, Malkin and McDaniel. A key for years of periods is too slow to try out, so
// each construction's base operations are counted, and priced at what they cost on this machine.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ratchetlog::sign::bench {

// How a key is used: R1 verifications per signature, and R2* signatures per update.
struct Usage {
  double r1;
  double r2;
  bool in_order = false;  // Verifiers read whole periods, and so check each credential only once.
};

// Seconds for one signature, one verification, and one update with key generation counted among them.
struct UnitCosts {
  double sign;
  double verify;
  double update;
  double credential = 0;  // The part of a verification that a VerifyingKey remembers.

  double cv(const Usage& usage) const {
    return usage.in_order ? verify - credential + credential / usage.r2 : verify;
  }
  // Per verification, without keys.
  double m1(const Usage& usage) const { return cv(usage) + sign / usage.r1; }
  // The signer's, per signature.
  double m2(const Usage& usage) const { return sign + update / usage.r2; }
  // All, per verification.
  double m3(const Usage& usage) const { return cv(usage) + m2(usage) / usage.r1; }
};

// Counts of base operations, or the seconds that one of each takes.
struct Work {
  double generations = 0;
  double signatures = 0;
  double verifications = 0;
  double hashes = 0;  // Approximate. The other counts are exact.
};

Work operator+(const Work& a, const Work& b);
Work operator*(double times, const Work& work);
double seconds_of(const Work& counts, const Work& prices);

// A construction sized for a number of periods.
struct Design {
  std::string construction;
  std::string spec;
  Work keygen;
  Work all_updates;
  Work slowest_update;  // Roughly.
  Work last_verification;
};

inline constexpr std::uint64_t kMostModelledPeriods = (std::uint64_t{1} << 32) - 1;

// mmm, isum, bmtree and every way to split a product of two isums, over a base of one period. The other
// schemes have keys that grow with the number of periods, or cost more than these in every operation.
// Each has room for `capacity` periods, if that is more, and is used for `periods`.
std::vector<Design> designs_for(const std::string& base, std::uint64_t periods, std::uint64_t capacity = 0);

// A key has room for `capacity` periods, and is used for any number from `least` to `most`.
struct Lifetime {
  std::uint64_t least;
  std::uint64_t most = least;
  std::uint64_t capacity = most;
};

struct PricedBase {
  std::string spec;
  Work prices;
};

struct Candidate {
  std::string family;  // "isum over ed25519"
  std::string spec;
  UnitCosts costs;
  double keygen;
  double slowest_update;

  bool fits(double longest_wait) const { return keygen <= longest_wait && slowest_update <= longest_wait; }
};

// One for each construction and base. Of the products it takes the cheapest that fits. Each cost is the
// highest that it has at the least number of periods, at its doublings, and at the most.
std::vector<Candidate> candidates_for(const std::vector<PricedBase>& bases, const Lifetime& lifetime,
                                      double longest_wait);

// By M3*, among those that fit. Throws Error if none does.
const Candidate& cheapest(const std::vector<Candidate>& candidates, const Usage& usage, double longest_wait);

}  // namespace ratchetlog::sign::bench
