// Remembers what became of each version that was fetched from one prefix, in a hidden file of the output
// folder. Losing it, or its last lines, only has them fetched again.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "daemon/s3/xml.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog::fetch {

struct FetchedVersion {
  bool is_signed = false;
  bool fits_its_name = false;  // The name is a shipped segment's, with the hash of these contents.
  std::string file;            // Below the output folder. Empty for junk that was not kept.
  std::string why;             // Why it is junk.
  bool is_listed = false;      // In this run.
};

// Its calls throw Error.
class Ledger {
 public:
  // Refuses if another process is fetching that URL into the folder.
  Ledger(const std::filesystem::path& folder, const std::string& url);

  // Null if it was never fetched. Marks it as listed.
  const FetchedVersion* look_up(const s3::Version& version);

  const FetchedVersion& add(const s3::Version& version, FetchedVersion fetched);

  const std::map<std::string, FetchedVersion>& all() const { return versions_; }

 private:
  const std::filesystem::path path_;
  const Descriptor file_;
  std::map<std::string, FetchedVersion> versions_;
};

// 32 hex digits that stand for the version, and for its contents in a bucket without versioning.
std::string identity_of(const s3::Version& version);

}  // namespace ratchetlog::fetch
