// A parcel on its way into a mirror: a seal with its records, and what the feed knows of how it came.
#pragma once

#include <any>

#include "schema/log/chain/key_succession.hpp"
#include "schema/wire/addendum.hpp"
#include "schema/wire/parcel.hpp"

namespace ratchetlog::mirror {

struct Arrival {
  // Set by the feed. The mirror never looks into `origin`, and hands it back if the parcel cannot be written.
  std::any origin;
  // It came the way that its host sends by, so it is in the host's order. Otherwise it may have overtaken
  // earlier seals, and is stored only where it leaves no hole.
  bool by_own_route = true;
  // The parcel as one piece. Without it, or with more than this for one log, a flush commits the store and
  // does not use the journal.
  static constexpr std::size_t kMostJournaled = 64 << 10;
  Buffer piece;

  // Set by Mirror::authenticate().
  wire::Parcel parcel;
  LogKeyPtr key;
  Digest hash{};
  // It is the first copy of the seal that its host was to send next. Anyone can copy a seal and put junk
  // after it, but not before the host has sent it, so this copy is the host's own.
  bool in_turn = false;

  // Set by Mirror::add().
  Micros arrived_at = 0;
};

// An addendum that waits to be written.
struct Amendment {
  wire::Addendum addendum;
  std::any origin;  // As in an Arrival.
};

}  // namespace ratchetlog::mirror
