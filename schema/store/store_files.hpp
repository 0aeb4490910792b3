// A store and its side files as they were at one moment, for noticing that they have changed since.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

namespace ratchetlog {

// The side file that holds the period secret.
inline std::filesystem::path tail_file_of(const std::filesystem::path& store) {
  return store.string() + "-tail";
}

// Whoever cuts a store can empty its table `tail` too, but he does not choose the name that is typed.
[[nodiscard]] bool names_daemons_store(const std::filesystem::path& path);

class StoreFiles {
 public:
  StoreFiles() = default;
  explicit StoreFiles(const std::filesystem::path& store);

  // Of the store and its WAL.
  std::int64_t bytes() const { return files_[0].size + files_[1].size; }

  // Whether none was added, removed or replaced. They may have been written to.
  [[nodiscard]] bool are_the_same_files_as(const StoreFiles& other) const;

  bool operator==(const StoreFiles&) const = default;

 private:
  struct File {
    std::uint64_t inode = 0;  // 0 if there is no such file.
    std::int64_t size = 0;
    std::array<std::int64_t, 2> changed_at{};

    bool operator==(const File&) const = default;
  };

  std::array<File, 3> files_;
};

}  // namespace ratchetlog
