#include "schema/store/segment/chunk_reader.hpp"

#include "schema/base/error.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog::segment {
namespace {

constexpr std::size_t kLongestTitle = 64;
constexpr std::size_t kMostChunksAhead = 3;

std::size_t content_limit_of(const ChunkEntry& entry) {
  return entry.extent.seals.first == entry.extent.seals.last ? kMaxFrame : kMaxSharedFrame;
}

}  // namespace

ChunkReader::ChunkReader(SegmentBytes bytes, const std::string& name)
    : bytes_(std::move(bytes)), fault_(read_index(name)) {}

std::optional<std::string> ChunkReader::read_index(const std::string& name) {
  const Buffer start = bytes_.read(0, std::min<std::uint64_t>(bytes_.size, kLongestTitle));
  refuse_newer_format(text_of(start), "segment", name);
  if (bytes_.size < kTitle.size() + kTrailerSize) return "is cut short";
  if (!text_of(start).starts_with(kTitle)) return "has a damaged first line";

  const std::uint64_t end = bytes_.size - kTrailerSize;
  const auto size = ByteReader(bytes_.read(end, kTrailerSize)).integer<std::uint32_t>();
  const auto content = size <= end - kTitle.size() ? read_frame(end - size, size, kMaxFrame) : std::nullopt;
  if (!content) return "is cut short, or its index is damaged";
  auto index = Index::parse(content->bytes, end - size);
  if (!index) return "has an index that does not fit it";
  index_ = *std::move(index);
  std::size_t memory = 0;
  for (const KeyRow& key : index_.keys) memory += sizeof key + key.file.key.size() + key.handover.size();
  if (memory > kMostKeptWhileIdle) {
    index_.keys = std::vector<KeyRow>();
    offset_of_large_keys_ = end - size;
  }
  return std::nullopt;
}

std::shared_ptr<const ChunkReader::LargeKeys> ChunkReader::load_keys() const {
  const std::uint64_t offset = offset_of_large_keys_.value();
  const auto content = read_frame(offset, bytes_.size - kTrailerSize - offset, kMaxFrame);
  auto index = content ? Index::parse(content->bytes, offset) : std::nullopt;
  if (!index) throw Error("a segment changed while it was read; try again");
  return std::make_shared<const LargeKeys>(LargeKeys{std::move(index->keys), content->bytes.size()});
}

std::shared_ptr<const std::vector<KeyRow>> ChunkReader::keys() {
  const std::shared_ptr<const LargeKeys> large = offset_of_large_keys_ ? keys_.get(0) : nullptr;
  return {large, large ? &large->rows : &index_.keys};
}

std::optional<FrameContent> ChunkReader::read_frame(std::uint64_t offset, std::uint64_t size,
                                                    std::size_t most) const {
  if (size > longest_frame_for(most)) return std::nullopt;
  return unpack_frame(bytes_.read(offset, size), most);
}

std::shared_ptr<const SealFrame> ChunkReader::load_seals(std::size_t chunk) {
  const ChunkEntry& entry = index_.chunks[chunk];
  const auto content = read_frame(entry.offset, entry.seal_bytes, content_limit_of(entry));
  if (!content) return nullptr;
  std::shared_ptr<const RecordFrame> records;
  auto frame = SealFrame::parse(content->bytes, [&] { return (records = records_.get(chunk)).get(); });
  if (!frame || frame->extent() != entry.extent || (frame->records == 0) != (entry.record_bytes == 0))
    return nullptr;
  return std::make_shared<const SealFrame>(*std::move(frame));
}

std::shared_ptr<const RecordFrame> ChunkReader::load_records(std::size_t chunk) const {
  const ChunkEntry& entry = index_.chunks[chunk];
  const auto content =
      read_frame(entry.offset + entry.seal_bytes, entry.record_bytes, content_limit_of(entry));
  auto frame = content ? RecordFrame::parse(content->bytes) : std::nullopt;
  return frame ? std::make_shared<const RecordFrame>(*std::move(frame)) : nullptr;
}

std::shared_ptr<const RecordFrame> ChunkReader::records(std::size_t chunk, const SealFrame& seals) {
  if (seals.records == 0) return std::make_shared<const RecordFrame>();
  std::size_t ahead = 0;
  while (ahead < kMostChunksAhead && chunk + ahead + 1 < index_.chunks.size() && is_small(chunk + ahead + 1))
    ++ahead;
  auto frame = records_.get(chunk, ahead);
  return frame && frame->records.size() == seals.records ? frame : nullptr;
}

bool ChunkReader::is_small(std::size_t chunk) const {
  const ChunkEntry& entry = index_.chunks[chunk];
  return content_limit_of(entry) == kMaxSharedFrame || entry.record_bytes <= kMaxSharedFrame / kMaxExpansion;
}

void ChunkReader::forget_chunks() {
  keys_.clear();
  seals_.clear();
  records_.clear();
}

}  // namespace ratchetlog::segment
