// A parcel cut into pieces, for a carrier that limits the size of a message. The first carries the signed
// seal, and each names the hash of the next, so nothing that others write between them can pass for a part of
// it.
#pragma once

#include "schema/base/error.hpp"
#include "schema/wire/parcel.hpp"

namespace ratchetlog::wire {

struct Piece {
  std::optional<Seal> seal;    // Only in the first. Not authenticated.
  Bytes signature;             // Likewise.
  std::optional<Digest> next;  // None in the last.
  Bytes contents;

  // Points into `message`. Nothing if that is not a piece.
  static std::optional<Piece> decode(Bytes message);
};

Digest hash_of_piece(Bytes message);

class SealTooLarge : public Error {
 public:
  using Error::Error;
};

// Requires a complete parcel. Throws SealTooLarge if its seal and signature alone are over the limit.
std::vector<Buffer> cut_into_pieces(const Parcel& parcel, std::size_t max_size);

// For a carrier that keeps order only among messages with the same key: the key of all of a log's pieces.
std::string message_key(const Digest& log);

}  // namespace ratchetlog::wire
