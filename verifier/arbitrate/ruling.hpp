// From what was found to who answers for it.
#pragma once

#include "verifier/arbitrate/chain_walk.hpp"

namespace ratchetlog {

// The values are the exit codes.
enum class Decision {
  kDeviceBound = 0,
  kServerCheated = 1,
  kUndecided = 3,
  kDeviceCheated = 4,
  kBadReceipt = 5
};

// A dispute whose receipt is authentic.
struct Dispute {
  const DeviceRequest& request;
  const Record& record;
  std::int64_t seq;
  const DeviceHistory& history;
  const Report& report;
  bool forked = false;            // The stores hold another seal with the number of the receipt's.
  bool after_the_end = false;     // The stores end before the receipt's seal.
  std::optional<bool> authority;  // Whether the enrolments given hold the request's id.
};

struct Ruling {
  Decision decision = Decision::kUndecided;
  std::string reason;
  std::optional<ChainBasis> basis;  // Set if the device's chain leads to the request.
  std::vector<std::string> notes;   // Safe to print, like the reason.
};

Ruling rule(const Dispute& dispute);

// `dispute` is null for a bad receipt.
std::string ruling_for_people(const Ruling& ruling, const Dispute* dispute);
std::string ruling_as_json(const Ruling& ruling, const Dispute* dispute);

}  // namespace ratchetlog
