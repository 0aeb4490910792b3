// All that sealing asks of the machine. Tests override it to step time, fail a write or cut the power.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "daemon/seal/background_sync.hpp"
#include "schema/base/bytes.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog {

struct DiskSpace {
  std::uint64_t free;
  std::uint64_t capacity;
};

// Its calls throw Error, naming the file.
class Host : public Clock {
 public:
  virtual void fill_random(std::span<std::uint8_t> bytes);

  // Writes over the file's own blocks, and zeros whatever is left of it: a replaced or shortened file
  // would give its blocks up unwiped. A new file gets `mode`, and its folder's owner.
  virtual void overwrite(const std::filesystem::path& file, Bytes content, mode_t mode);

  // Sets blocks aside for the file, and adds zeros, until it has at least this size. It may be a new file.
  virtual void allocate(const std::filesystem::path& file, std::uint64_t size, mode_t mode);

  // A file or a folder.
  virtual void sync(const std::filesystem::path& path);

  // Returns at once. The file must be one that exists durably, and whose size has not changed since.
  virtual void sync_soon(const std::filesystem::path& file) { background_.request(file); }

  virtual DiskSpace space(const std::filesystem::path& folder);

  // The name of the folder's file system, if that is known to keep the old blocks of an overwritten file.
  virtual std::optional<std::string> file_system_keeping_old_blocks(const std::filesystem::path& folder);

  // Null for SQLite's default.
  virtual const char* sqlite_vfs() { return nullptr; }

  // False where the writes to a store must come from one thread, in an order that can be repeated.
  virtual bool allows_background_writes() const { return true; }

  Digest random_digest();

  // Overwrites, and returns when content and name would survive a power cut.
  void write_durably(const std::filesystem::path& file, Bytes content, mode_t mode);

  // write_whole_file() through this host, so the file gets exactly `mode`, and its folder's owner.
  void write_whole(const std::filesystem::path& file, std::string_view text, mode_t mode,
                   IfPresent if_present = IfPresent::kReplace);

 private:
  BackgroundSync background_;
};

// So that root can work on a service's log without locking the service out.
void give_to_folder_owner(int descriptor, const std::filesystem::path& file);

}  // namespace ratchetlog
