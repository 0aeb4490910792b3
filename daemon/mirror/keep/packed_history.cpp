#include "daemon/mirror/keep/packed_history.hpp"

#include <unistd.h>

#include <charconv>

#include "daemon/files/note_file.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/source/stored_tree.hpp"

namespace ratchetlog::mirror {
namespace {

constexpr const char* kPackedBeforeNote = ".packed-before";

PackedHistory::Neighbour neighbour_in(OpenSegment& segment, std::optional<SealRow> row) {
  if (!row) throw Error("{}: is damaged; run 'ratchetlog verify'", segment.file.string());
  PublicKeyFile signer = name_key(*row, segment.queries, segment.file.native());
  return {std::move(row->seal), std::move(signer)};
}

}  // namespace

PublicKeyFile name_key(SealRow& row, LogQueries& source, std::string_view file) {
  std::optional<PublicKeyFile> key = row.sound ? source.key_for(row.seal.period) : std::nullopt;
  if (!key) throw Error("{}: seal {} or its key is damaged", file, row.seal.number);
  row.seal.log = key->log();
  row.seal.key = key->identity();
  return std::move(*key);
}

OpenSegment::OpenSegment(const std::filesystem::path& path)
    : file(path), chunks(SegmentBytes::in_file(path), path.string()) {
  if (chunks.index().chunks.empty())
    throw Error("{}: {}", file.string(), chunks.fault().value_or("is empty"));
}

RowSpan OpenSegment::seals() const {
  const std::vector<segment::ChunkEntry>& entries = chunks.index().chunks;
  return {entries.front().extent.seals.first, entries.back().extent.seals.last};
}

std::int64_t PackedHistory::end() {
  if (!end_) {
    const std::vector<std::string> lines = read_note(folder_ / kPackedBeforeNote);
    end_ = lines.empty() ? 0 : parse_count(lines.front()).value_or(0);
  }
  return *end_;
}

// After a crash between the two, the store still has it all, and the next segment replaces this one.
void PackedHistory::add_draft(std::int64_t first_seal, std::int64_t new_end) {
  close();
  first_seals_.reset();
  sync_path(folder_of(folder_));
  rename_draft(draft(), file_of(first_seal), IfPresent::kReplace);
  write_whole_file(folder_ / kPackedBeforeNote, fmt::format("{}\n", new_end), 0644);
  end_ = new_end;
}

std::filesystem::path PackedHistory::file_of(std::int64_t first_seal) const {
  return folder_ / fmt::format("{:012}.seg", first_seal);
}

const std::vector<std::int64_t>& PackedHistory::first_seals() {
  if (first_seals_) return *first_seals_;
  std::vector<std::int64_t> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    const std::string name = entry.path().filename();
    std::int64_t number = -1;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (number >= 0 && file_of(number).filename() == name) found.push_back(number);
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw Error("{}: {}", folder_.string(), error.message());
  std::ranges::sort(found);
  return first_seals_.emplace(std::move(found));
}

OpenSegment& PackedHistory::open(std::size_t index) {
  const std::filesystem::path file = file_at(index);
  return open_ && open_->file == file ? *open_ : open_.emplace(file);
}

OpenSegment* PackedHistory::open_reaching_record(std::int64_t seq) {
  std::size_t low = 0;
  for (std::size_t high = count(); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (open(middle).end_seq() <= seq) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < count() ? &open(low) : nullptr;
}

// Synced, or a crash could bring back an older segment and not a later one.
void PackedHistory::remove_oldest() {
  close();
  const std::filesystem::path file = file_at(0);
  first_seals_.reset();
  require_io(unlink(file.c_str()) == 0, file);
  sync_path(folder_);
}

std::optional<PackedHistory::Neighbour> PackedHistory::first_seal_from(std::int64_t number) {
  auto index =
      static_cast<std::size_t>(std::ranges::upper_bound(first_seals(), number) - first_seals().begin());
  if (index > 0 && open(index - 1).seals().last >= number) --index;
  if (index == count()) return std::nullopt;
  OpenSegment& segment = open(index);
  return neighbour_in(segment, segment.queries.oldest_seal(number));
}

std::optional<PackedHistory::Neighbour> PackedHistory::last_seal_up_to(std::int64_t number) {
  const auto later =
      static_cast<std::size_t>(std::ranges::upper_bound(first_seals(), number) - first_seals().begin());
  if (later == 0) return std::nullopt;
  OpenSegment& segment = open(later - 1);
  return neighbour_in(segment, segment.queries.newest_seal(number));
}

std::optional<merkle::Range> PackedHistory::frontier_at(std::int64_t size) {
  OpenSegment* segment = open_reaching_record(size - 1);
  return segment != nullptr ? ratchetlog::frontier_at(segment->queries, size) : std::nullopt;
}

}  // namespace ratchetlog::mirror
