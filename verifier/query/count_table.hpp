// Prints what `show --count-by` has counted.
#pragma once

#include "verifier/output/result.hpp"
#include "verifier/query/counting.hpp"

namespace ratchetlog {

// In the order of time if a key is a bucket of time, and then with the highest count first. `limit` keeps the
// first rows of each bucket, or the newest buckets if time is all that is counted by.
void print_count_table(ResultBuffer& output, std::string_view form, const std::vector<CountKey>& keys,
                       const Counts& counts, std::optional<std::int64_t> limit, bool is_reversed);

}  // namespace ratchetlog
