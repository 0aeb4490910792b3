// The files that a report was made from.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "schema/base/bytes.hpp"

namespace ratchetlog {

struct HashedInput {
  std::string role;  // "store", "side file", or the option that named it.
  std::string name;
  std::int64_t size = 0;
  std::optional<Digest> sha256;  // None for a pipe, or a file that is gone.
  bool changed = false;          // Between `add` and the end of its hashing.
};

class InputFiles {
 public:
  // These note the file's state without opening it. Call them before anything reads it.
  void add(std::string role, const std::string& name);
  void add_store(const std::string& name);

  // Forgets every other store, with its side files.
  void keep_only_stores(const std::vector<std::filesystem::path>& stores);

  // Whether the path leads to an input, or would become a side file of one.
  bool includes(const std::filesystem::path& path) const;

  // Never while a store is open: closing any descriptor of a file drops the process's locks on it.
  std::vector<HashedInput> hash() const;

 private:
  struct Watched {
    std::string role;
    std::string name;
    std::string state;  // Empty if it was not there.
    bool holds_data = true;
    std::string store;  // The one that it is, or lies beside.
  };

  std::vector<Watched> files_;
};

}  // namespace ratchetlog
