// How a part of the daemon keeps pruning away from seals that it has yet to read or send.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct PruneHold {
  std::int64_t first_seal = 0;    // It and all after it are kept,
  std::optional<Micros> max_age;  // but not once they are this old, so that an outage cannot fill the disk.

  bool covers(std::int64_t seal, Micros age) const {
    return seal >= first_seal && (!max_age || age < *max_age);
  }
};

// By the holder's name. Only the event loop reads and changes it.
using PruneHolds = std::map<std::string, PruneHold, std::less<>>;

}  // namespace ratchetlog
