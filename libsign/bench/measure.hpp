// signbench run: what whole keys cost, through the public interface.
#pragma once

#include <string>
#include <vector>

#include "ratchetlog/sign/keys.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign::bench {

// About the size of a seal's body.
inline constexpr std::array<std::uint8_t, 200> kMessage{};

struct Effort {
  std::uint64_t periods = 255;  // How many to walk through, if the time allows.
  double seconds = 0.3;         // For each figure of each scheme. The walk gets ten times as much...
  bool whole_walk = false;      // ...or as much as it needs.
};

// Times are in seconds. Signing and verifying are measured halfway through the walk.
struct Measurement {
  SchemePtr scheme;
  double keygen = 0;  // The median.
  double mean_keygen = 0;
  double sign = 0;
  double verify = 0;        // With a new VerifyingKey.
  double verify_again = 0;  // Another signature of the same period.
  double mean_update = 0;
  double slowest_update = 0;
  std::uint64_t periods_walked = 1;
  std::size_t signature_size = 0;
  std::size_t largest_state = 0;

  // Cu: key generation counted as one more update.
  double amortised_update() const {
    const auto periods = static_cast<double>(periods_walked);
    return (keygen + mean_update * (periods - 1)) / periods;
  }
};

std::vector<Measurement> measure(const std::vector<SchemePtr>& schemes, const Effort& effort);
void print_measurements(const std::vector<Measurement>& measurements);
void print_measurements_as_json(const std::vector<Measurement>& measurements);

std::vector<SchemePtr> parse_all(const Registry& registry, const std::vector<std::string>& specs);
SigningKey random_key(const SchemePtr& scheme);

}  // namespace ratchetlog::sign::bench
