// The segments that hold the older part of one of a mirror's stores. Each is named for its first seal, and
// they follow each other. It reads the folder once, so it must not outlive the lock on the log.
#pragma once

#include "schema/base/error.hpp"
#include "schema/source/segments_folder.hpp"
#include "schema/store/segment/queries.hpp"

namespace ratchetlog::mirror {

// Gives a stored seal its log and key, and returns that key. Throws Error if either is damaged, since damage
// to the mirror's own file must not read as a host's fork.
PublicKeyFile name_key(SealRow& row, LogQueries& source, std::string_view file);

// A segment of the mirror's own. Throws Error if it has no seals that can be read.
struct OpenSegment {
  explicit OpenSegment(const std::filesystem::path& path);

  RowSpan seals() const;
  std::int64_t end_seq() const { return chunks.index().chunks.back().extent.end_seq; }

  std::filesystem::path file;
  segment::ChunkReader chunks;
  SegmentQueries queries{chunks};
};

// All calls throw Error.
class PackedHistory {
 public:
  struct Neighbour {
    Seal seal;  // With its log and key.
    PublicKeyFile signer;
  };

  explicit PackedHistory(const std::filesystem::path& store) : folder_(segments_folder_of(store)) {}

  // The seals before this one have been packed, though the store may still have them, and some segments may
  // have expired. 0 if none has.
  std::int64_t end();

  // Where the next segment is written. Whoever removes this file keeps it from being added.
  std::filesystem::path draft() const { return folder_ / ".draft"; }
  void add_draft(std::int64_t first_seal, std::int64_t new_end);

  // Oldest first. A reference to an open one lasts until the next call.
  std::size_t count() { return first_seals().size(); }
  std::filesystem::path file_at(std::size_t index) { return file_of(first_seals().at(index)); }
  OpenSegment& open(std::size_t index);
  OpenSegment* open_reaching_record(std::int64_t seq);
  void remove_oldest();
  void close() { open_.reset(); }

  std::optional<Neighbour> first_seal_from(std::int64_t number);
  std::optional<Neighbour> last_seal_up_to(std::int64_t number);

  // The frontier of the first `size` records, if the segments have the last of them.
  std::optional<merkle::Range> frontier_at(std::int64_t size);

 private:
  const std::vector<std::int64_t>& first_seals();
  std::filesystem::path file_of(std::int64_t first_seal) const;

  std::filesystem::path folder_;
  std::optional<std::int64_t> end_;
  std::optional<std::vector<std::int64_t>> first_seals_;
  std::optional<OpenSegment> open_;
};

}  // namespace ratchetlog::mirror
