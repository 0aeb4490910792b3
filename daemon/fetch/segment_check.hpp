// Tells a segment that only the holder of a key can have made from junk that anyone can. It takes the keys
// from the segment. That trusts nothing, as a log is named by the hash of its first key.
#pragma once

#include <ratchetlog/sign/registry.hpp>
#include <string>

#include "schema/base/bytes.hpp"

namespace ratchetlog::fetch {

struct SegmentVerdict {
  enum class Kind {
    kSigned,   // Every seal is authentic and every record as sealed. It may still be a fork.
    kJunk,     // Beside an honest log it would give findings, though making it took no key.
    kUnknown,  // It has a later format, or a scheme that the registry lacks.
  };

  Kind kind;
  std::string
      text;  // Where it belongs if it is signed, from shipped_path_of(). Otherwise why not; safe to print.
};

SegmentVerdict check_segment(Bytes segment, const sign::Registry& registry);

}  // namespace ratchetlog::fetch
