// What one signature vouches for. Each value has exactly one encoding, so a hash of the encoding names it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"
#include "schema/log/merkle/tree.hpp"

namespace ratchetlog {

// Seal numbers, periods and record numbers stay below this, so that sums of them cannot overflow.
inline constexpr std::int64_t kMaxOrdinal = std::int64_t{1} << 61;

// The time that a daemon is allowed for erasing a key after the times that its seals state.
inline constexpr Micros kErasureMargin = 2 * kSecond;

enum class SealKind : std::uint8_t {
  kMessages,  // Records from senders.
  kEvents,    // The daemon's own records.
  kClosing,   // No records: it ends its period.
};

std::string_view name_of(SealKind kind);
std::optional<SealKind> seal_kind_named(std::string_view name);

// Where inputs that can resume have got to, by the input's name.
using Bookmarks = std::map<std::string, std::string, std::less<>>;

// What the daemon put in an archive file. Closing seals are never pruned, so one of them keeps this.
struct ArchiveContents {
  std::int64_t first_seal = 0;
  std::int64_t last_seal = 0;
  std::int64_t first_seq = 0;
  std::int64_t end_seq = 0;
  std::string file_name;
};

using StepPublicKey = std::array<std::uint8_t, 32>;
using StepSignature = std::array<std::uint8_t, 64>;

// A seal's link in the chain of step keys; see schema/log/chain/step_keys.hpp.
struct StepLink {
  std::optional<StepPublicKey> next_key;   // None at a stop.
  std::optional<StepSignature> signature;  // By the key that was in force. None where a chain begins.

  bool empty() const { return !next_key && !signature; }
};

struct Extensions {
  Bookmarks bookmarks;
  std::optional<Digest>
      hidden_bookmarks;  // Their hash, in their place. Only in what is signed, and in proofs.
  std::optional<std::string> discontinuity;   // Why the daemon could not carry on from the store's end.
  std::optional<Digest> successor;            // The identity of the key that signs from the next period on.
  std::optional<std::int64_t> pruned_before;  // Earlier periods may keep only their closing seals.
  std::optional<ArchiveContents> archive;
  StepLink step;
  std::map<std::uint16_t, Buffer> unknown;  // By tag; written by a later version.

  Buffer encode() const;
  static std::optional<Extensions> decode(Bytes encoded);

  // False if an unknown extension is marked must-understand.
  [[nodiscard]] bool understood() const;
};

// How the cause of a discontinuity begins after a damaged store. It is signed, so it must never change.
inline constexpr std::string_view kDamagedStoreCause = "the store was damaged; ";

struct Seal {
  static constexpr std::int64_t kMaxCount = 65536;
  static constexpr std::size_t kMaxBytes = 64 << 20;  // Of `raw`, `peer` and `sd` in a batch.

  // A batch that is sealed later than this after its first record starts a new run.
  static constexpr Micros kMaxLagInRun = 10 * kSecond;

  Digest log{};  // The identity of the log's first key.
  Digest key{};  // The identity of the key that signs this seal.
  std::int64_t number = 0;
  std::int64_t period = 0;
  SealKind kind = SealKind::kMessages;
  Micros sealed_at = 0;

  // The number of the first seal of this one's run. After its first, the seals of a run are in the order of
  // their times and each is timely, so a time can be found among them by halving.
  std::int64_t run = 0;

  std::int64_t first_seq = 0;
  std::int64_t count = 0;

  // Not in a closing seal.
  Micros earliest = 0;
  Micros latest = 0;
  Digest batch{};

  // Only in a closing seal: when the next period's key will be gone. None means that the daemon stops.
  std::optional<Micros> deadline;

  Digest root{};                // Of the tree of all end_seq() records.
  bool keeps_frontier = false;  // The store holds that tree's frontier beside this seal.
  Digest previous{};            // The hash of seal number - 1; zeros in seal 0.
  Digest tail{};
  Extensions extensions;

  bool closes() const { return kind == SealKind::kClosing; }
  bool stops() const { return closes() && !deadline; }
  // Whether it is the first seal of a store that was begun in place of a damaged one.
  bool follows_damaged_store() const {
    return extensions.discontinuity.value_or("").starts_with(kDamagedStoreCause);
  }
  std::int64_t end_seq() const { return first_seq + count; }
  std::int64_t next_period() const { return closes() ? period + 1 : period; }

  [[nodiscard]] bool is_timely() const;
  [[nodiscard]] bool well_formed() const;
  Buffer encode() const;
  static std::optional<Seal> decode(Bytes encoded);

  // The same, with bookmarks hidden, as they say something about other records.
  Buffer body() const;
  static std::optional<Seal> from_body(Bytes body);

  // Of the body. This is what the key signs.
  Digest hash() const;
};

// Commits to a batch's leaves through the subtrees that they fill, which the tree needs anyway.
Digest batch_digest(const merkle::Range& leaves);

}  // namespace ratchetlog
