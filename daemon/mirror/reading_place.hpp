// How far a folder, rather than a group, has read a partition. A mirror that takes the partition over goes
// on from its own folder's place, so its stores are whole whether or not the last reader shared them.
#pragma once

#include "daemon/files/note_file.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::kafka {

struct ReadingPlace {
  std::optional<std::int64_t> offset;             // All before it is dealt with. None is the beginning.
  std::optional<std::int64_t> first_unknown_key;  // The first seal there whose key was unknown.
  Digest keys{};                                  // Stands for the keys that were known.

  bool operator==(const ReadingPlace&) const = default;

  static ReadingPlace load(const std::filesystem::path& file) {
    const std::vector<std::string> lines = read_note(file);
    if (lines.size() != 3) return {};
    return {parse_count(lines[0]), parse_count(lines[1]), digest_from_hex(lines[2]).value_or(Digest{})};
  }

  void save(const std::filesystem::path& file) const {
    write_note(
        file, fmt::format("{}\n{}\n{}\n", offset.value_or(-1), first_unknown_key.value_or(-1), to_hex(keys)));
  }
};

}  // namespace ratchetlog::kafka
