// The keys of a count, as terms of an index.
#pragma once

#include "verifier/index/part_counts.hpp"
#include "verifier/query/counting.hpp"

namespace ratchetlog {

// Each gives the value that CountKey::value_of() would. Nothing if an index does not know one of the keys.
std::optional<std::vector<indexing::CountedTerms>> counted_terms_for(const std::vector<CountKey>& keys,
                                                                     const std::string& log_name);

}  // namespace ratchetlog
