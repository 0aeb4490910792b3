// An addendum is what a host's store gains for a seal after that seal may have been shipped: attestations, or
// a redaction. It is not signed by the log's key. docs/specification/parcels.md gives the bytes.
#pragma once

#include <variant>

#include "schema/wire/parcel.hpp"

namespace ratchetlog::wire {

// All that witnesses and time-stamp authorities have said of one closing seal so far.
struct SealAttestations {
  std::int64_t number = 0;
  Digest hash{};      // Of the seal, as a fork has two with one number.
  std::string lines;  // As a store keeps them.
};

struct Addendum {
  // Of the encoding.
  static constexpr std::size_t kMaxSize = 256 << 10;

  Digest log{};
  std::variant<SealAttestations, Redaction> content;

  Buffer encode() const;

  // Nothing if the message is not an addendum. Nothing in it is authenticated.
  static std::optional<Addendum> decode(Bytes message);
};

// One for each of the parcel's redactions, and one for the attestations that its seal has in a store, if any.
// Lines past Addendum::kMaxSize are left out.
std::vector<Addendum> addenda_of(const Parcel& parcel, Bytes attestations);

}  // namespace ratchetlog::wire
