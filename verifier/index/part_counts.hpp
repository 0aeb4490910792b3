// Counts from an index alone. It knows how many records of a block have each term, but not which. So it can
// count a block only if at most one thing varies within it: whether records match, or the value of one key.
#pragma once

#include <map>

#include "verifier/index/part.hpp"

namespace ratchetlog::indexing {

// Something to count by. Each record has exactly one term with that prefix.
struct CountedTerms {
  std::string_view prefix;
  std::function<std::optional<std::string>(std::string_view term)>
      value_of;  // Nothing if the term cannot tell.
};

// By the value of each key.
using CountsByValues = std::map<std::vector<std::string>, std::int64_t>;

// `matches` says how many records of each block match, and is zero for a block to leave out. Returns the
// blocks that it has added to `counts`. Throws Error, with nothing added, if a page is damaged.
BlockSet count_in_part(const Part& part, const std::vector<CountedTerms>& keys,
                       const std::vector<std::int64_t>& matches, CountsByValues& counts);

}  // namespace ratchetlog::indexing
