#include "schema/wire/piece.hpp"

#include <cstdlib>

#include "schema/wire/addendum.hpp"

using namespace ratchetlog;

// A seal is taken as authentic, as it is for whoever copies one from the topic.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::optional<wire::Addendum> addendum = wire::Addendum::decode({data, size});
  if (addendum && addendum->encode() != to_buffer({data, size})) std::abort();

  const std::optional<wire::Piece> piece = wire::Piece::decode({data, size});
  if (!piece || !piece->seal) return 0;
  wire::Parcel parcel{{{*piece->seal}}};
  if (!parcel.read_contents(piece->contents) || !parcel.unpack_records()) return 0;
  if (!parcel.is_complete()) std::abort();

  wire::Parcel again{{{*piece->seal}}};
  if (!again.read_contents(parcel.pack_contents()) || !again.unpack_records() ||
      again.batch.hash_records() != parcel.batch.hash_records() ||
      again.batch.leaves_if_whole() != parcel.batch.leaves_if_whole()) {
    std::abort();
  }
  return 0;
}
