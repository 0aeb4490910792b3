#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// What witnesses and time-stamp authorities vouch for; given a break-in time, what they did before it.
struct Attested {
  struct Voice {
    std::string name;  // Safe to print.
    std::int64_t end_seq = 0;
    std::optional<Micros> last_at;

    // From the time that a record claims to this party's word for it. Backdating shows here.
    Micros longest_wait = 0;
    std::int64_t longest_wait_from_seq = 0;
  };

  std::vector<Voice> voices;  // Empty if none were given.
  std::size_t quorum = 0;
  std::int64_t records = 0;  // Those in the stores that a quorum vouches for.
  std::int64_t end_seq = 0;  // One past the last of them.

  // The latest time that a quorum has reached.
  std::optional<Micros> until() const;

  std::vector<std::string> sentences() const;
  std::string as_json() const;
};

}  // namespace ratchetlog
