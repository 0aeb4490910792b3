// Finds seals in a store that this program wrote, by their columns alone. No signature is checked. Long scans
// read a page at a time, so they never keep the WAL from being emptied. All calls throw Error.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "schema/store/queries.hpp"

namespace ratchetlog {

struct ClosingRow {
  std::int64_t number = -1;
  std::int64_t period = -1;
  Micros sealed_at = 0;
  Micros next_due = 0;  // Its deadline, or for a stop its own time.
  std::int64_t end_seq = 0;
  bool stops = false;
};

// From this seal number on, until `visit` returns false.
void scan_closing_seals(Database& store, std::int64_t from,
                        const std::function<bool(const ClosingRow&)>& visit);

// 0 if there is none.
std::int64_t last_closing_seal_number(Database& store);

// The number of the seal with this hash, if the seal after it is there to name it.
std::optional<std::int64_t> seal_number_with_hash(Database& store, const Digest& hash);

// The newest seal before `number` that has a cosignature or a time stamp.
std::optional<std::int64_t> attested_seal_number_before(Database& store, std::int64_t number);

// Where the last `count` such seals before `number` begin; 0 if there are fewer.
std::int64_t start_of_attested_seals(Database& store, std::int64_t number, std::int64_t count);

// The length of the attestations of the first `most` seals in the span that have any, by seal.
std::map<std::int64_t, std::int64_t> attestation_sizes(Database& store, RowSpan seals, std::int64_t most);

// The records before `end` that are redacted.
std::set<std::int64_t> redacted_seqs_before(Database& store, std::int64_t end);

}  // namespace ratchetlog
