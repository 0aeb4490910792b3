// Pairs a folder of keys with folders of stores. File names count for nothing: a store goes with the log
// that it claims to be of, and is then held to that log's keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "schema/log/format/public_key.hpp"

namespace ratchetlog {

struct FleetMember {
  std::string name;  // The log's, or else a file's. Not safe to print.
  std::optional<Digest> log;
  std::vector<PublicKeyFile> keys;
  std::vector<std::filesystem::path> stores;
  std::string problem;  // Why it cannot be checked, if so.
};

// By name. Every key and every store is in one member. Throws Error if a folder cannot be read or has no key.
std::vector<FleetMember> find_fleet_members(const std::filesystem::path& keys,
                                            const std::vector<std::string>& folders);

}  // namespace ratchetlog
