// How a part of the daemon keeps pruning away from seals that it has yet to read or send.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "schema/base/micros.hpp"

namespace ratchetlog {

struct PruneHold {
  std::int64_t first_seal = 0;  // It and all after it are kept.
  // So that an outage cannot fill the disk: only this long beyond their retention, and while there is room.
  std::optional<Micros> longest;

  bool covers(std::int64_t seal, Micros overdue, bool is_out_of_room = false) const {
    return seal >= first_seal && (!longest || (overdue < *longest && !is_out_of_room));
  }
};

// By the holder's name. Only the event loop reads and changes it.
using PruneHolds = std::map<std::string, PruneHold, std::less<>>;

}  // namespace ratchetlog
