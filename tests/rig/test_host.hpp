// A machine whose clock, randomness and disk a test controls. Files are real, but nothing is really
// synced: the host only remembers what each sync would have made safe.
#pragma once

#include <sqlite3.h>

#include <functional>
#include <map>
#include <random>

#include "daemon/seal/host.hpp"

namespace ratchetlog::test {

// A folder's files, by name.
using Image = std::map<std::string, std::string>;

Image read_image(const std::filesystem::path& folder);
void write_image(const std::filesystem::path& folder, const Image& image);

class TestHost : public Host {
 public:
  static constexpr Micros kFirstMorning = 1'772'611'200 * kSecond;  // 2026-03-04 08:00 UTC

  explicit TestHost(std::uint64_t seed = 1);
  TestHost(const TestHost&) = delete;
  TestHost& operator=(const TestHost&) = delete;
  ~TestHost() override;

  Micros wall() const override { return wall_; }
  Micros since_boot() const override { return since_boot_; }
  void pass(Micros time);
  void set_wall(Micros time) { wall_ = time; }

  void fill_random(std::span<std::uint8_t> bytes) override;
  void overwrite(const std::filesystem::path& file, Bytes content, mode_t mode) override;
  void allocate(const std::filesystem::path& file, std::uint64_t size, mode_t mode) override;
  void sync(const std::filesystem::path& path) override;
  void sync_soon(const std::filesystem::path& /*file*/) override {}  // The worst case: it never comes.
  DiskSpace space(const std::filesystem::path& /*folder*/) override { return disk_space; }
  const char* sqlite_vfs() override { return vfs_name_.c_str(); }
  bool allows_background_writes() const override { return false; }

  DiskSpace disk_space{1 << 30, 1 << 30};

  // Asked before every write and sync, SQLite's too. False makes the call fail with an I/O error.
  std::function<bool()> before_operation = [] { return true; };

  // From here on, keeps track of what a power cut would leave of the folder.
  void watch(const std::filesystem::path& folder);

  // With every unsynced write lost, or with a random half of the unsynced sectors.
  const Image& synced_image() const { return synced_; }
  Image torn_image();

 private:
  struct Vfs;
  struct File;

  void note_synced(const std::filesystem::path& file);

  Micros wall_ = kFirstMorning;
  Micros since_boot_ = kHour;
  std::mt19937_64 random_;
  std::string vfs_name_;
  std::unique_ptr<Vfs> vfs_;
  std::optional<std::filesystem::path> watched_;
  Image synced_;
  Image synced_but_unlisted_;  // New files, until their folder is synced.
};

}  // namespace ratchetlog::test
