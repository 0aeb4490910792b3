// Puts parcels together from their pieces, in bounded memory.
//
// Only an authentic seal opens one. Anyone can copy such a seal from the topic, but not before its host has
// sent it. So the first to bring a seal in its turn is the host, and any copy is dropped before that one.
#pragma once

#include <list>

#include "schema/log/chain/key_succession.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::kafka {

// A parcel whose seal is authentic. Its contents are not checked yet.
struct Arrival {
  Parcel parcel;
  LogKeyPtr key;
  Digest hash{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;  // Of its first piece.
  bool at_home = true;      // It came by the partition that its log's messages go to.
  bool in_turn = false;     // It was the first to bring the seal that its host was to send next.
};

class Assembler {
 public:
  struct Assembly {
    Arrival arrival;
    Buffer contents;
    Digest next{};

    Micros began = 0;
  };

  explicit Assembler(std::size_t max_bytes = 128 << 20) : max_bytes_(max_bytes) {}

  void begin(Assembly assembly);

  // For a piece without a seal. Returns the parcels that it completes, or nothing if none was waiting for it.
  std::optional<std::vector<Assembly>> add(std::int32_t partition, Bytes message, const Piece& piece);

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
