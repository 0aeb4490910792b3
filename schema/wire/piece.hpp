// A parcel as Kafka messages. The first carries the signed seal, and each names the hash of the next, so
// nothing that others write between them can pass for a part of it.
#pragma once

#include "schema/wire/parcel.hpp"

namespace ratchetlog::kafka {

struct Piece {
  std::optional<Seal> seal;    // Only in the first. Not authenticated.
  Bytes signature;             // Likewise.
  std::optional<Digest> next;  // None in the last.
  Bytes contents;

  // Points into `message`. Nothing if that is not a piece.
  static std::optional<Piece> decode(Bytes message);
};

Digest hash_of_piece(Bytes message);

// Requires a complete parcel. Throws Error if its seal and signature alone are over the limit.
std::vector<Buffer> cut_into_pieces(const Parcel& parcel, std::size_t max_size);

// The Kafka key of a log's messages, which keeps them in one partition.
std::string message_key(const Digest& log);

}  // namespace ratchetlog::kafka
