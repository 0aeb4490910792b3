// The names of a log's files in a mirror's folder, and the lock on them.
#pragma once

#include <filesystem>
#include <string>

#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::mirror {

// Branch 0 is the log's first store. Each later one holds another side of a fork.
std::filesystem::path store_file(const std::filesystem::path& out, const std::string& stem,
                                 std::size_t branch);

// Whoever opens a log's stores, or changes its segments or arrival times, holds this: a mirror's writer, its
// packing thread, or another mirror that takes the log over. Throws Error after `timeout`.
Descriptor lock_log(const std::filesystem::path& out, const std::string& stem, Micros timeout);

}  // namespace ratchetlog::mirror
