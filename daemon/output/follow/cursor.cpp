#include "daemon/output/follow/cursor.hpp"

#include "daemon/files/note_file.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog::output {

Cursor Cursor::load(const std::filesystem::path& file, const std::string& target, Sealer& sealer) {
  const std::vector<std::string> lines = read_note(file);
  if (lines.size() != 3 || lines[0] != target) return {};
  const Cursor saved{parse_count(lines[1]).value_or(0), digest_from_hex(lines[2]).value_or(Digest{})};
  const std::optional<SealRow> row = sealer.store().queries().oldest_seal(saved.next - 1);
  if (!row) return {};
  const bool was_pruned = row->seal.number >= saved.next && row->seal.period < sealer.head().pruned_before;
  return was_pruned || row->seal.tail == saved.tail ? saved : Cursor();
}

void Cursor::save(const std::filesystem::path& file, const std::string& target) const {
  write_note(file, fmt::format("{}\n{}\n{}\n", target, next, to_hex(tail)));
}

}  // namespace ratchetlog::output
