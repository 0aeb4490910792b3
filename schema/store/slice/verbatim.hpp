// Copies a stretch of a store row by row, right or wrong, so that damage in it can be kept as evidence.
#pragma once

#include "schema/store/slice/copy.hpp"

namespace ratchetlog {

// Fills the empty file `out`, in the source's layout and without syncing it, with these seals, with every
// record below `end_seq` whether or not a seal covers it, and with the keys and key paths of these periods.
// Throws Error.
void copy_verbatim(const std::filesystem::path& source, RowSpan seals, RowSpan periods, std::int64_t end_seq,
                   const std::filesystem::path& out);

// How many records and redactions below `end_seq` the store holds, sealed or not.
std::int64_t count_records_below(Database& store, Layout layout, std::int64_t end_seq);

// Removes what count_records_below() counts.
void remove_records_below(StoreWriter& store, std::int64_t end_seq);

}  // namespace ratchetlog
