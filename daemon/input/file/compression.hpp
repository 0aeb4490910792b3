// gzip, zstd, xz and bzip2, recognised by their first bytes, whatever the file is called.
//
// This calls each format's own library. libarchive does not check gzip's CRC and drops what follows the last
// member without a word, so it would let a damaged file be sealed as if it were sound.
#pragma once

#include <memory>

#include "daemon/input/file/source.hpp"

namespace ratchetlog {

bool is_compressed(Lookahead& source);

// The content, through several members or frames and through repeated compression. Reading throws
// BadInput where the data is damaged or cut short, or would take too much memory.
std::unique_ptr<Lookahead> decompressed(std::unique_ptr<Lookahead> source);

}  // namespace ratchetlog
