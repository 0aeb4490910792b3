// From what was typed to what is checked. Everything here throws Error with a line for the user.
#pragma once

#include "verifier/options/attesters.hpp"
#include "verifier/rules/request.hpp"

namespace ratchetlog {

// As typed.
struct CheckOptions {
  std::vector<std::string> stores;
  std::vector<std::string> keys;
  std::vector<std::string> plugins;
  std::vector<std::string> checkpoints;
  std::vector<std::string> accepted;
  std::vector<std::string> compromised_at;
  std::vector<std::string> compromised_periods;
  std::vector<std::string> stolen_keys;
  std::optional<std::string> arrivals;
  std::optional<std::string> not_before;
  std::optional<std::string> records_since;
  std::optional<std::string> min_retention;
  bool partial = false;
  std::optional<std::size_t> jobs;
  AttestOptions attest;
};

struct RangeOptions {
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> seqs;
};

Scope scope_of(const RangeOptions& options);

sign::Registry registry_of(const CheckOptions& options);
Request request_of(const CheckOptions& options, const sign::Registry& registry);
std::set<Digest> accepted_seals_of(const CheckOptions& options);

LogKeyPtr load_key(const std::string& path, const sign::Registry& registry);

std::int64_t read_period(std::string_view option, const std::string& text);

// Says on standard error which zone it assumed, if any.
Micros read_time(std::string_view option, const std::string& text, Micros now);

}  // namespace ratchetlog
