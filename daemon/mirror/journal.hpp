// Makes the new seals of many logs durable with one sync, so that each log's store need be committed only now
// and then. docs/specification/mirror-journal.md gives the bytes.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::mirror {

struct JournalEntry {
  Digest log{};
  Micros arrived_at = 0;
  Buffer piece;  // A whole parcel. Not authenticated.
};

// Nothing if the entry is cut short or damaged.
std::optional<JournalEntry> read_journal_entry(ByteReader& in);

// It has a copy of each entry in memory, until that is released.
class Journal {
 public:
  using Warn = std::function<void(const std::string&)>;

  // Takes over the entries that an earlier run has left. Nothing if another mirror has the journal of the
  // folder `out`. Throws Error.
  static std::optional<Journal> open(const std::filesystem::path& out, const Warn& warn);

  // The entry is durable after the next sync().
  void add(JournalEntry entry);
  // Throws Error.
  void sync();

  // By log, in the order in which they were added.
  const std::map<Digest, std::vector<JournalEntry>>& entries() const { return entries_; }
  std::size_t bytes() const { return bytes_; }

  // Drops the log's entries, which its stores now have. A file goes when all of its entries are released.
  void release(const Digest& log);

  // For a redaction: afterwards no file has a released entry of that log. Throws Error.
  void erase_released(const Digest& log);

 private:
  struct File {
    std::set<Digest> logs;
    std::set<Digest> unreleased;
    bool has_unreadable_part = false;  // Which may be of any log.
  };

  Journal(std::filesystem::path folder, Descriptor lock)
      : folder_(std::move(folder)), lock_(std::move(lock)) {}

  std::filesystem::path path_of(std::int64_t file) const { return folder_ / std::to_string(file); }
  void load(std::int64_t file, const Warn& warn);
  void keep(JournalEntry entry, File& file);
  void begin_next_file();
  std::error_code remove_released_files();

  std::filesystem::path folder_;
  Descriptor lock_;
  std::map<Digest, std::vector<JournalEntry>> entries_;
  std::size_t bytes_ = 0;
  std::map<std::int64_t, File> files_;

  // The file that takes new entries. It is made by the first sync().
  std::int64_t current_ = 0;
  Descriptor output_;
  std::size_t written_ = 0;
  ByteWriter unsynced_;
};

}  // namespace ratchetlog::mirror
