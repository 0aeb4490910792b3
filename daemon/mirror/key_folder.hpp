// The public keys of the logs that a mirror accepts. The operator may add or remove a file at any time.
#pragma once

#include <functional>

#include "schema/log/chain/key_succession.hpp"

namespace ratchetlog::mirror {

// A folder of public keys that may change at any time.
class KeyFolder {
 public:
  struct Entry {
    std::filesystem::file_time_type modified;
    std::uintmax_t size = 0;
    LogKeyPtr key;  // Null if the file is not one.
  };
  using Entries = std::map<std::filesystem::path, Entry>;

  KeyFolder(std::filesystem::path folder, const sign::Registry& registry)
      : folder_(std::move(folder)), registry_(registry) {}

  // True if anything has changed. Warns once of each file that is no key. Throws if it cannot be listed.
  bool read(const std::function<void(const std::string&)>& warn);

  const Entries& entries() const { return entries_; }

 private:
  std::filesystem::path folder_;
  const sign::Registry& registry_;
  Entries entries_;
};

}  // namespace ratchetlog::mirror
