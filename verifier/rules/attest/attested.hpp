// The part of a Report that is about witnesses and time-stamp authorities.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// What witnesses and time-stamp authorities vouch for; given a break-in time, what they did before it.
struct Attested {
  struct PartyReach {
    std::string name;  // Safe to print.
    std::int64_t end_seq = 0;
    std::optional<Micros> last_at;

    // From the time that a record claims until this party vouched for it. Backdating shows here.
    Micros longest_wait = 0;
    std::int64_t longest_wait_from_seq = 0;
  };

  std::vector<PartyReach> parties;  // Empty if none were given.
  std::size_t quorum = 0;
  std::int64_t records = 0;  // Those in the stores that a quorum vouches for.
  std::int64_t end_seq = 0;  // One past the last of them.

  // The latest time that a quorum has reached.
  std::optional<Micros> until() const {
    if (parties.empty()) return std::nullopt;
    std::vector<PartyReach> latest_first = parties;
    std::ranges::sort(latest_first, std::greater(), &PartyReach::last_at);
    return latest_first.at(quorum - 1).last_at;
  }
};

}  // namespace ratchetlog
