// gzip and zstd, recognised by their first bytes, whatever the file is called.
#pragma once

#include <memory>

#include "daemon/input/file/source.hpp"

namespace ratchetlog {

bool is_compressed(Lookahead& source);

// The content, through several members or frames and through repeated compression. Reading throws
// BadInput where the data is damaged or cut short, or would take too much memory.
std::unique_ptr<Lookahead> decompressed(std::unique_ptr<Lookahead> source);

}  // namespace ratchetlog
