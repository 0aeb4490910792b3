// The name of a segment that a daemon has shipped to a folder or a bucket. Anyone can give a file such a
// name, so it proves nothing.
#pragma once

#include <optional>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/source/row_span.hpp"

namespace ratchetlog {

// LOG-FIRST-LAST-HASH.seg, or LOG-FIRST-LAST-HASH-MARK.seg
struct ShippedName {
  std::string log;  // See log_part().
  RowSpan seals;
  std::string hash;  // See hash_part().
  std::string mark;  // Eight random hex digits, by which no name is used twice. It may be absent.

  static std::string log_part(const Digest& log);
  static std::string hash_part(Bytes segment);

  static std::optional<ShippedName> parse(std::string_view file_name);
  std::string text() const;
};

}  // namespace ratchetlog
