// Makes the bundle of what a search finds.
#pragma once

#include "schema/proof/bundle.hpp"
#include "verifier/query/search.hpp"

namespace ratchetlog {

struct BundleChoices {
  std::string note;
  std::optional<std::int64_t> newest;  // Only this many.
  bool with_attestations = true;
  std::function<bool(const FoundEntry&)> is_wanted;  // If given, it picks among the matches.
};

struct MadeBundle {
  Bundle bundle;
  std::int64_t records = 0;
  std::int64_t attested_records = 0;
  std::vector<std::string> remarks;  // What was left out, or is in it although it is not trusted.
};

// Adds what the search finds of the logs to `outcome`. The bundle has been checked with the logs' keys, and
// has no logs if no record can be proved. Throws Error, also if too many match.
MadeBundle make_bundle(const LogSet& logs, const Selection& selection, const BundleChoices& choices,
                       SearchOutcome& outcome, const SearchControl& control = {});

}  // namespace ratchetlog
