// A seal can change in two ways after it was sent: a witness or an authority attests it, or an officer has
// one of its records redacted. Neither adds a seal in its place, so the cursor does not see them. These marks
// remember which of them a destination has, and find the rest.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "schema/store/read_only_store.hpp"

namespace ratchetlog::output {

// All calls that take a store throw Error.
class AmendmentMarks {
 public:
  // An attestation comes within `publish.timeout` of its checkpoint being the newest. So only the last few
  // attested seals can gain one, and only this many are watched.
  static constexpr std::int64_t kWatchedSeals = 256;

  struct News {
    std::set<std::int64_t> seals;  // Those that have gained something.
    bool has_more = false;
  };

  bool operator==(const AmendmentMarks&) const = default;

  // Finds what the seals before `end` have gained, and marks it as known.
  News take_news(ReadOnlyStore& store, std::int64_t end);

  // The seals from this one on are sent again, and so are their attestations.
  void forget_from(std::int64_t seal);

  // The receiver has the seals before `end`, but may have lost whatever reached it after the last of them.
  void doubt(ReadOnlyStore& store, std::int64_t end);

  // Nothing is known if the file is absent or damaged.
  static AmendmentMarks load(const std::filesystem::path& file);

  // Throws Error.
  void save(const std::filesystem::path& file) const;

 private:
  std::int64_t first_watched_ = 0;
  std::map<std::int64_t, std::int64_t> attested_;  // The length of each watched seal's attestations.
  std::set<std::int64_t> redacted_;                // Records.
};

}  // namespace ratchetlog::output
