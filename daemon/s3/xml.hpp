// Reads the XML that an S3 server answers with. Whoever can put an object chooses some of its text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog::s3 {

// One version of an object, or a delete marker.
struct Version {
  std::string key;
  std::string id;        // "null" in a bucket without versioning.
  std::string etag;      // Changes with the contents.
  std::string modified;  // As the server gives it.
  std::uint64_t size = 0;
  bool is_delete_marker = false;
};

struct ListPosition {
  std::string key;
  std::string version;

  bool operator==(const ListPosition&) const = default;
};

struct VersionPage {
  std::vector<Version> versions;
  std::optional<ListPosition> next;  // None on the last page.
};

// The answer to ListObjectVersions. Throws Error.
VersionPage parse_version_page(std::string_view xml);

// "Code: Message" of an error's answer, or nothing if it is none. The rest is left out, as it may repeat the
// request with its token.
std::string parse_error(std::string_view xml);

}  // namespace ratchetlog::s3
