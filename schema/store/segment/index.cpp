#include "schema/store/segment/index.hpp"

#include "schema/base/error.hpp"

namespace ratchetlog::segment {
namespace {

// Even an empty zstd frame with a checksum is longer.
constexpr std::uint64_t kShortestFrame = 12;

// A seal with the longest extensions and signature.
constexpr std::size_t kMaxHandover = 3 << 20;

bool read_index_keys(ByteReader& in, std::vector<KeyRow>& keys) {
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    const std::string_view text = text_of(in.sized());
    KeyRow key;
    try {
      key = {PublicKeyFile::parse(text), to_buffer(in.sized())};
    } catch (const Error&) {
      return false;
    }
    if (key.file.text() != text || key.handover.size() > kMaxHandover ||
        (!keys.empty() && key.file.first_period() <= keys.back().file.first_period()))
      return false;
    keys.push_back(std::move(key));
  }
  return true;
}

}  // namespace

Buffer Index::encode() const {
  ByteWriter out;
  out.varint(keys.size());
  for (const KeyRow& key : keys) out.sized(bytes_of(key.file.text())).sized(key.handover);
  for (const ChunkEntry& chunk : chunks) {
    const ChunkExtent& extent = chunk.extent;
    const RowSpan records = extent.records.value_or(RowSpan{0, -1});
    for (const std::int64_t number :
         {extent.seals.first, extent.seals.last, records.first, records.last + 1, extent.end_seq})
      out.varint(static_cast<std::uint64_t>(number));
    out.varint(chunk.seal_bytes).varint(chunk.record_bytes);
  }
  return out.take();
}

std::optional<Index> Index::parse(Bytes content, std::uint64_t index_offset) {
  ByteReader in(content);
  Index index;
  if (!read_index_keys(in, index.keys)) return std::nullopt;

  ChunkExtent before{.seals = RowSpan::only(-1)};
  std::uint64_t offset = kTitle.size();
  while (!in.rest().empty()) {
    std::array<std::int64_t, 5> numbers{};
    for (std::int64_t& number : numbers)
      number = static_cast<std::int64_t>(std::min<std::uint64_t>(in.varint(), kMaxOrdinal));
    const auto [first_seal, last_seal, first_seq, end_of_records, end_seq] = numbers;
    const ChunkEntry chunk{{{first_seal, last_seal}, RowSpan::between(first_seq, end_of_records), end_seq},
                           in.varint(),
                           in.varint(),
                           offset};
    const bool seals_fit =
        before.seals.last < first_seal && first_seal <= last_seal && last_seal < kMaxOrdinal;
    const bool records_fit = chunk.extent.records ? before.end_seq <= first_seq && end_of_records <= end_seq
                                                  : first_seq == 0 && chunk.record_bytes == 0;
    const std::uint64_t room = index_offset - offset;
    if (!seals_fit || !records_fit || end_seq < before.end_seq || end_seq == kMaxOrdinal ||
        chunk.seal_bytes < kShortestFrame || chunk.seal_bytes > room ||
        chunk.record_bytes > room - chunk.seal_bytes) {
      return std::nullopt;
    }
    before = chunk.extent;
    offset += chunk.seal_bytes + chunk.record_bytes;
    index.chunks.push_back(chunk);
  }
  return in.finished() && offset == index_offset ? std::optional(std::move(index)) : std::nullopt;
}

}  // namespace ratchetlog::segment
