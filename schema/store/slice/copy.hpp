// Copies a stretch of a log from one or more stores into a new store or segment. It takes no key.
#pragma once

#include "schema/store/segment/writer.hpp"
#include "schema/store/writer.hpp"

namespace ratchetlog {

// Runs a query in one short transaction of a store.
using StoreReader = std::function<void(const std::function<void(LogQueries&)>&)>;

// What is to be copied is not what its seals say, or has a hole. A copy would hide that.
class DamagedSlice : public Error {
  using Error::Error;
};

struct Slicing {
  RowSpan seals;
  std::int64_t unbroken_from = 0;  // Seals before this one may be absent, as pruned.
  Layout layout = Layout::kPacked;
  std::function<void(const Seal&)> on_copied;  // May throw, to give up.
  std::function<bool()> is_enough;             // Asked after each seal. True ends the slice there.
};

// Fills the empty file `out`, without syncing it. Throws DamagedSlice or another Error.
void copy_slice(std::span<const StoreReader> sources, const Slicing& slicing,
                const std::filesystem::path& out);

// The same as a segment, whatever `slicing.layout` says, to wherever `out` puts its bytes.
void copy_slice_as_segment(std::span<const StoreReader> sources, const Slicing& slicing,
                           const SegmentWriter::Sink& out);

}  // namespace ratchetlog
