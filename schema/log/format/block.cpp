#include "schema/log/format/block.hpp"

#include <zstd.h>

#include <cstring>

#include "schema/base/error.hpp"
#include "schema/log/format/leaf.hpp"
#include "schema/log/format/steps.hpp"

namespace ratchetlog {
namespace {

constexpr std::uint8_t kPlainBlock = 0;
constexpr std::uint8_t kZstdBlock = 1;
constexpr int kZstdLevel = 1;
constexpr std::size_t kNumberColumns = 13;

// The numbers of a block being written. Each column has room for the longest, so writing one checks nothing.
class NumberColumns {
 public:
  explicit NumberColumns(std::size_t records)
      : room_(records * kLongestVarint),
        memory_(std::make_unique_for_overwrite<std::uint8_t[]>(kNumberColumns * room_)) {
    for (std::size_t column = 0; column < kNumberColumns; ++column) ends_[column] = &memory_[column * room_];
  }

  void add_row(const std::array<std::uint64_t, kNumberColumns>& numbers) {
#pragma GCC unroll 13
    for (std::size_t column = 0; column < kNumberColumns; ++column)
      ends_[column] = put_varint(ends_[column], numbers[column]);
  }

  Bytes operator[](std::size_t column) const { return {&memory_[column * room_], ends_[column]}; }

 private:
  std::size_t room_;
  std::unique_ptr<std::uint8_t[]> memory_;
  std::array<std::uint8_t*, kNumberColumns> ends_;
};

Buffer plain_form(std::span<const Record> records) {
  NumberColumns columns(records.size());
  std::string labels;
  std::size_t raw_size = 0;
  Record last{.event_time = 0};
  for (const Record& record : records) {
    const bool same_peer = record.peer == last.peer;
    columns.add_row({step_between(last.received_at, record.received_at),
                     2 * static_cast<std::uint64_t>(record.transport) + (record.event_time ? 1 : 0),
                     record.priority ? *record.priority + 1U : 0,
                     record.event_time ? step_between(*last.event_time, *record.event_time) : 0,
                     packed(record.host), packed(record.app), packed(record.procid), packed(record.msgid),
                     record.message.start, record.raw.size() - record.message.start - record.message.length,
                     record.full_length, (same_peer ? 0 : record.peer.size() + 1) + (record.sd.size() << 11),
                     record.raw.size()});
    if (!same_peer) labels += record.peer;
    if (!record.sd.empty()) labels += record.sd;
    raw_size += record.raw.size();
    last.received_at = record.received_at;
    last.peer = record.peer;
    if (record.event_time) last.event_time = record.event_time;
  }

  ByteWriter out;
  out.integer(kPlainBlock);
  for (std::size_t column = 0; column < kNumberColumns; ++column)
    out.varint(columns[column].size()).bytes(columns[column]);
  Buffer plain = out.varint(labels.size()).bytes(bytes_of(labels)).take();
  plain.reserve(plain.size() + raw_size);
  for (const Record& record : records)
    plain.insert(plain.end(), bytes_of(record.raw).begin(), bytes_of(record.raw).end());
  return plain;
}

[[gnu::flatten]] bool read_plain_form(ByteReader texts, std::size_t count, std::vector<Record>& records) {
  std::array<ByteReader, kNumberColumns> columns;
  for (ByteReader& column : columns) column = ByteReader(texts.sized());
  ByteReader labels(texts.sized());
  if (columns.back().rest().size() < count) return false;

  records.reserve(count);
  Micros received_at = 0;
  Micros event_time = 0;
  std::string_view peer;
  bool fits = true;
  while (records.size() < count) {
    Record& record = records.emplace_back();
    auto column = columns.begin();
    const auto next = [&](std::uint64_t most = UINT64_MAX) {
      const std::uint64_t value = column++->varint();
      fits = fits && value <= most;
      return value;
    };
    const auto next32 = [&] { return static_cast<std::uint32_t>(next(UINT32_MAX)); };
    record.received_at = received_at = take_step(received_at, next());
    const std::uint64_t kind = next(0xff);
    record.transport = static_cast<Transport>(kind / 2);
    if (const std::uint64_t priority = next(0xff)) record.priority = static_cast<std::uint8_t>(priority - 1);
    const std::uint64_t event_step = next(kind % 2 == 1 ? UINT64_MAX : 0);
    if (kind % 2 == 1) record.event_time = event_time = take_step(event_time, event_step);
    record.host = unpacked(next32());
    record.app = unpacked(next32());
    record.procid = unpacked(next32());
    record.msgid = unpacked(next32());
    record.message.start = next32();
    const std::uint64_t outside_message = std::uint64_t{record.message.start} + next32();
    record.full_length = next();
    const std::uint64_t label_sizes = next();
    if (const std::uint64_t size = label_sizes % (1 << 11)) peer = text_of(labels.bytes(size - 1));
    record.peer = peer;
    record.sd = text_of(labels.bytes(label_sizes >> 11));
    record.raw = text_of(texts.bytes(next()));
    record.message.length = static_cast<std::uint32_t>(record.raw.size() - outside_message);
    if (!fits || outside_message > record.raw.size() || !record.well_formed()) return false;
  }
  return texts.finished() && labels.finished() && std::ranges::all_of(columns, &ByteReader::finished);
}

Buffer compressed(Bytes plain) {
  const std::size_t room = ZSTD_compressBound(plain.size());
  const auto out = std::make_unique_for_overwrite<std::uint8_t[]>(1 + room);
  out[0] = kZstdBlock;
  const std::size_t size = ZSTD_compress(&out[1], room, plain.data(), plain.size(), kZstdLevel);
  if (ZSTD_isError(size) != 0) throw Error("zstd: {}", ZSTD_getErrorName(size));
  return to_buffer({out.get(), 1 + size});
}

bool decompress(Bytes frame, UnpackedBlock& block) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  constexpr std::array<std::uint8_t, 4> kMagic{0x28, 0xb5, 0x2f, 0xfd};
  if (frame.size() < kMagic.size() || !std::ranges::equal(frame.first(kMagic.size()), kMagic)) return false;
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > std::min(Block::kMaxPlainSize, Block::kMaxExpansion * frame.size()) ||
      ZSTD_findFrameCompressedSize(frame.data(), frame.size()) != frame.size()) {
    return false;
  }
  block.plain_size = static_cast<std::size_t>(size);
  block.plain = std::make_unique_for_overwrite<std::uint8_t[]>(block.plain_size);
  return ZSTD_decompressDCtx(context.get(), block.plain.get(), block.plain_size, frame.data(),
                             frame.size()) == size;
}

void pack_into(std::vector<Block>& blocks, std::span<const Record> records) {
  Buffer plain = plain_form(records);
  if (plain.size() <= Block::kMaxPlainSize) {
    Buffer small = compressed(Bytes(plain).subspan(1));
    const bool is_within_limit = plain.size() <= Block::kMaxExpansion * (small.size() - 1);
    if (is_within_limit || records.size() == 1) {
      const bool pays = is_within_limit && small.size() < plain.size();
      return blocks.push_back({records.size(), pays ? std::move(small) : std::move(plain)});
    }
  }
  plain = {};
  pack_into(blocks, records.first(records.size() / 2));
  pack_into(blocks, records.subspan(records.size() / 2));
}

}  // namespace

std::vector<Block> pack_blocks(std::span<const Record> records) {
  std::vector<Block> blocks;
  if (!records.empty()) pack_into(blocks, records);
  return blocks;
}

Buffer uncompressed_block(const Record& record) { return plain_form({&record, 1}); }

std::optional<UnpackedBlock> unpack_block(Bytes bytes, std::size_t count) {
  if (bytes.size() < 2 || bytes.size() > Block::kMaxPlainSize || count == 0) return std::nullopt;
  const Bytes content = bytes.subspan(1);
  UnpackedBlock block;
  if (bytes.front() == kPlainBlock) {
    block.plain_size = content.size();
    block.plain = std::make_unique_for_overwrite<std::uint8_t[]>(content.size());
    put_bytes(block.plain.get(), content);
  } else if (bytes.front() != kZstdBlock || !decompress(content, block)) {
    return std::nullopt;
  }
  if (!read_plain_form(ByteReader({block.plain.get(), block.plain_size}), count, block.records))
    return std::nullopt;
  return block;
}

std::size_t plain_size_of(Bytes bytes) {
  if (bytes.empty() || bytes.front() != kZstdBlock) return bytes.size();
  return static_cast<std::size_t>(ZSTD_getFrameContentSize(bytes.data() + 1, bytes.size() - 1));
}

}  // namespace ratchetlog
