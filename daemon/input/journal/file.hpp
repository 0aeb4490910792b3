// What a journal file's name and header say. sd-journal has no call for a header, and the header is the only
// place that says how many entries there should be. See systemd's JOURNAL_FILE_FORMAT.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "schema/base/descriptor.hpp"

namespace ratchetlog::input {

struct JournalHeader {
  std::uint64_t file_id = 0;  // A short hash, never 0.
  std::string series_id;      // In hex.
  std::uint64_t entries = 0;
  std::uint64_t first = 0;  // The numbers of the first and last entries. An empty file may continue the
  std::uint64_t last = 0;   // `last` of the one before it.
  std::uint64_t last_realtime = 0;
  std::uint64_t size = 0;  // Of the file, if it is whole.

  // Whether every number from `first` to `last` is in this file, and none went to another.
  bool has_every_number() const { return entries == last - first + 1; }

  // None if it is too damaged to be believed.
  static std::optional<JournalHeader> read(const Descriptor& file);
};

struct JournalFile {
  // `folder` names the file's folder within the journal, the same in memory as on disk.
  JournalFile(std::filesystem::path file_path, const std::string& folder, bool is_in_memory);

  // Sets all below `rotated`. Throws Error if the daemon is short of files or memory.
  void read_header();

  bool has_entries() const { return header && header->entries > 0; }
  bool is_cut_short() const { return header && size < header->size; }

  std::filesystem::path path;
  std::uint64_t writer;  // A short hash that is the same for all files of one journald, or one remote host.
  std::string user;      // "user-1000" for a user's file, and otherwise empty.
  bool by_journald;      // Its numbers come from a counter that the system's and the users' files share.
  bool in_memory;
  bool in_namespace;
  bool rotated;

  int error = 0;  // Why it could not be opened.
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::optional<JournalHeader> header;
};

// Throws Error if a call failed for want of files or memory, which says nothing about the journal.
void throw_if_short_of_resources(int error, const std::filesystem::path& path);

}  // namespace ratchetlog::input
