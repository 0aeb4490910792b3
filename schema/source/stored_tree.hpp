// Rebuilds parts of a log's tree from a store: from the nearest frontier that a seal keeps, and the leaves
// after it. The work does not grow with the log. Nothing returned is authenticated.
#pragma once

#include "schema/source/log_queries.hpp"

namespace ratchetlog {

// A slice keeps the frontier before its first batch as that seal's attestations. Without it, the records up
// to the next frontier could not be tied to any root.
std::optional<merkle::Range> frontier_before_batch(LogQueries& store, const Seal& batch);

// The frontier of the first `size` records. Nothing if what it takes is pruned, damaged or not yet there.
std::optional<merkle::Range> frontier_at(LogQueries& store, std::int64_t size);

// The root of records [begin, end), on the same terms. `begin` is a multiple of a power of two no smaller
// than their count. It needs only the store that holds the last of them.
std::optional<Digest> subtree_root(LogQueries& store, std::int64_t begin, std::int64_t end);

// The RFC 6962 proof that the tree of `new_size` records extends that of `old_size`, on the same terms.
// Requires 0 < old_size <= new_size.
std::optional<std::vector<Digest>> consistency_proof(LogQueries& store, std::int64_t old_size,
                                                     std::int64_t new_size);

}  // namespace ratchetlog
