// The journal's checksum of an entry: the XOR of the Jenkins hashes of its fields. sd-journal neither checks
// nor exports it, and leaves out a damaged field without a word.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ratchetlog::input {

// Bob Jenkins's lookup3 with both results, as systemd combines them.
std::uint64_t jenkins_hash(std::string_view bytes);

// A short stand-in for a name or an id. Stored in bookmarks, so it must never change.
inline std::uint64_t short_hash(std::string_view bytes) { return jenkins_hash(bytes) >> 32; }

// Whether an entry's fields, given by their hashes, are all that it was written with.
bool matches_checksum(std::span<const std::uint64_t> field_hashes, std::uint64_t checksum);

}  // namespace ratchetlog::input
