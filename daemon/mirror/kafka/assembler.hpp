// Puts parcels together from the pieces that a topic carries them in, in bounded memory.
//
// Only an authentic seal starts an assembly. Anyone can copy such a seal from the topic to start more, so
// when memory runs short, the copies are dropped before the host's own (see Arrival::in_turn).
#pragma once

#include <list>

#include "daemon/mirror/arrival.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::kafka {

// Where a message lies in the topic. It is the `origin` of each Arrival, for the parcel's first piece.
struct MessagePosition {
  std::int32_t partition = 0;
  std::int64_t offset = 0;
};

class Assembler {
 public:
  struct Assembly {
    MessagePosition first;
    mirror::Arrival arrival;
    Buffer contents;
    Digest next{};

    Micros began = 0;
  };

  explicit Assembler(std::size_t max_bytes = 128 << 20) : max_bytes_(max_bytes) {}

  void begin(Assembly assembly);

  // For a piece without a seal. Returns the parcels that it completes, or nothing if none was waiting for it.
  std::optional<std::vector<Assembly>> add(std::int32_t partition, Bytes message, const wire::Piece& piece);

  // Where a new reader must start, to see the parcels that were begun since then.
  std::optional<std::int64_t> first_offset(std::int32_t partition, Micros since) const;

  void forget(std::int32_t partition);

  std::size_t bytes() const;

 private:
  void make_room();

  std::size_t max_bytes_;
  std::list<Assembly> open_;  // Oldest first.
};

}  // namespace ratchetlog::kafka
