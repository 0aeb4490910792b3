// Segments in memory, honest or doctored.
#pragma once

#include "schema/store/open_source.hpp"
#include "schema/store/segment/source.hpp"
#include "schema/store/slice/copy.hpp"
#include "tests/rig/test_log.hpp"

namespace ratchetlog::test {

// Of these seals, or else of all.
inline Buffer segment_of(const TestLog& log, std::optional<RowSpan> seals = std::nullopt) {
  const auto store = open_source(log.folder.store());
  const StoreReader reader = [&](const auto& query) { store->run(query); };
  ByteWriter out;
  copy_slice_as_segment({&reader, 1},
                        {.seals = seals ? *seals : RowSpan{0, store->read_end().newest_seal->seal.number}},
                        [&](Bytes bytes) { out.bytes(bytes); });
  return out.take();
}

// Checks them as a part of the log, with no file involved.
inline Request request_for_segments(const TestLog& log, const std::vector<Buffer>& segments) {
  Request request = log.request();
  request.partial = true;
  request.stores.clear();
  while (request.stores.size() < segments.size())
    request.stores.emplace_back(std::to_string(request.stores.size()));
  request.open = [segments](const std::filesystem::path& name, OpenStores* among) {
    return std::make_unique<SegmentSource>(name, SegmentBytes::in_memory(segments.at(std::stoul(name))),
                                           among);
  };
  return request;
}

// A segment of one chunk with its frames unpacked, so that a change gets past their checksums.
struct OpenedSegment {
  explicit OpenedSegment(const Buffer& honest)
      : index(segment::ChunkReader(SegmentBytes::in_memory(honest), {}).index()) {
    const auto content = [&](std::uint64_t offset, std::uint64_t size) {
      return to_buffer(segment::unpack_frame(Bytes(honest).subspan(offset, size), segment::kMaxFrame)->bytes);
    };
    const segment::ChunkEntry& chunk = index.chunks.at(0);
    seals = content(chunk.offset, chunk.seal_bytes);
    records = content(chunk.offset + chunk.seal_bytes, chunk.record_bytes);
  }

  Buffer packed(const std::function<void(Buffer& index)>& change_index = {}) const {
    const auto frame = [](const Buffer& content) {
      return segment::pack_frame(std::array{Bytes(content)}, 1);
    };
    const Buffer seal_frame = frame(seals);
    const Buffer record_frame = frame(records);
    segment::Index fitted = index;
    fitted.chunks.at(0).seal_bytes = seal_frame.size();
    fitted.chunks.at(0).record_bytes = record_frame.size();
    Buffer content = fitted.encode();
    if (change_index) change_index(content);
    const Buffer index_frame = frame(content);
    ByteWriter out;
    out.bytes(bytes_of(segment::kTitle)).bytes(seal_frame).bytes(record_frame).bytes(index_frame);
    return out.integer(static_cast<std::uint32_t>(index_frame.size())).take();
  }

  segment::Index index;
  Buffer seals;
  Buffer records;
};

}  // namespace ratchetlog::test
