// Where a shipped segment lies below its folder or prefix. The daemon and `fetch` both work that out from the
// segment itself.
#pragma once

#include "schema/source/log_queries.hpp"

namespace ratchetlog {

// NAME-LOG/DATE/FILE, where FILE is a ShippedName with this `mark`, and DATE is that of the last seal. If the
// seals rest on a key that a verifier must be handed besides the log's first, key-KEY/ comes before DATE.
// `queries` are of `segment`. Throws Error if it has no key or no readable seal at either end.
std::string shipped_path_of(LogQueries& queries, Bytes segment, const std::string& mark = {});

// The keys of the segment that no handover in it leads to, oldest first.
std::vector<PublicKeyFile> root_keys_of(LogQueries& queries);

}  // namespace ratchetlog
