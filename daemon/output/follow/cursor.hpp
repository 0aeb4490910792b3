// How far a destination has confirmed the log, and the file that remembers it. The file may lag or be lost,
// which only sends some seals again. It never runs ahead of what was confirmed.
#pragma once

#include "daemon/seal/sealer.hpp"

namespace ratchetlog::output {

struct Cursor {
  std::int64_t next = 0;  // All seals before this one are confirmed.
  Digest tail{};          // Of seal next - 1. No two seals share one, so it shows if the store was replaced.

  bool operator==(const Cursor&) const = default;

  // The log's start, unless the file is for this target and for the history that the store has now.
  static Cursor load(const std::filesystem::path& file, const std::string& target, Sealer& sealer);

  // Throws Error.
  void save(const std::filesystem::path& file, const std::string& target) const;
};

}  // namespace ratchetlog::output
