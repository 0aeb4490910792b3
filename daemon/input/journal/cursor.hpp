// Reads systemd's journal cursors, which say where an entry is and identify it.
#pragma once

#include <cstdint>
#include <string>

namespace ratchetlog::input {

// What an entry keeps when it is copied to another file, as when journald moves its entries to disk.
struct EntryIdentity {
  std::uint64_t boot = 0;  // A short hash.
  std::uint64_t monotonic = 0;
  std::uint64_t realtime = 0;
  std::uint64_t checksum = 0;  // Its upper half.

  bool operator==(const EntryIdentity&) const = default;
};

// The parts of a journal cursor, "s=SERIES;i=NUMBER;b=BOOT;m=MONOTONIC;t=REALTIME;x=CHECKSUM".
struct Cursor {
  explicit Cursor(std::string cursor_text);

  // Text to seek with, for another time in this entry's boot.
  std::string in_same_boot(std::uint64_t monotonic) const;

  std::string text;
  std::uint64_t series;  // A hash of systemd's id.
  std::uint64_t number;
  std::uint64_t checksum;
  EntryIdentity identity;
};

}  // namespace ratchetlog::input
