// How far one Kafka partition has been read into a mirror's output folder, and the small file that remembers
// it.
//
// The offset is kept in that folder, and not in the consumer group, because the mirrors of one group may each
// have a folder of their own. One that takes over a partition must go on from what its own stores hold, and
// not from where the last reader stopped. The file is written after the stores, so losing it only makes the
// mirror reread.
#pragma once

#include "daemon/files/note_file.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::kafka {

struct PartitionProgress {
  std::optional<std::int64_t> offset;             // The next message to read; none for the beginning.
  std::optional<std::int64_t> first_unknown_key;  // Where to read again from once a new key is added.
  Digest keys{};                                  // The XOR of the keys' identities, to notice a new one.

  bool operator==(const PartitionProgress&) const = default;

  static PartitionProgress load(const std::filesystem::path& file) {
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
