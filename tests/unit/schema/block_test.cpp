#include "schema/log/format/block.hpp"

#include <zstd.h>

#include <random>

#include "schema/log/format/leaf.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

// The leaf hash covers every member.
std::vector<Digest> leaves_of(std::span<const Record> records) {
  LeafHasher hasher(Digest{}, 0, records.size());
  std::vector<Digest> leaves;
  for (const Record& record : records) leaves.push_back(hasher.hash(std::ssize(leaves), record));
  return leaves;
}

void require_round_trip(const std::vector<Record>& records) {
  std::vector<UnpackedBlock> kept;
  std::vector<Record> read;
  for (const Block& block : pack_blocks(records)) {
    auto unpacked = unpack_block(block.bytes, block.count);
    REQUIRE(unpacked);
    read.insert(read.end(), unpacked->records.begin(), unpacked->records.end());
    kept.push_back(std::move(*unpacked));
  }
  REQUIRE(leaves_of(read) == leaves_of(records));
}

Buffer zstd_block(Bytes plain) {
  Buffer out(1 + ZSTD_compressBound(plain.size()), 1);
  out.resize(1 + ZSTD_compress(&out[1], out.size() - 1, plain.data(), plain.size(), 3));
  return out;
}

}  // namespace

TEST_CASE("a block gives back every member, at its extremes too") {
  const std::string text(Record::kMaxStructuredData, 'x');
  std::mt19937_64 random(1);
  const auto one_of = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
  std::vector<Record> records(500);
  for (Record& record : records) {
    record.received_at = one_of(INT64_MIN, INT64_MAX, Micros{0}, Micros{-1}, Micros{77});
    record.transport = one_of(Transport::kUdp, Transport::kSelf);
    record.peer = std::string_view(text).substr(0, one_of(0UL, 7UL, Record::kMaxPeer));
    record.sd = std::string_view(text).substr(0, one_of(0UL, 5000UL));
    record.raw = std::string_view(text).substr(0, one_of(0UL, 300UL));
    record.full_length = one_of(0UL, static_cast<std::uint64_t>(INT64_MAX));
    if (one_of(true, false)) record.priority = static_cast<std::uint8_t>(one_of(0, 191));
    if (one_of(true, false)) record.event_time = one_of(INT64_MIN, INT64_MAX, Micros{0});
    if (record.raw.empty()) continue;
    record.host = record.msgid = {45, 255};
    record.message = one_of(Slice{0, 300}, Slice{300, 0}, Slice{4, 9});
  }
  require_round_trip(records);

  const Record largest{.peer = std::string_view(text).substr(0, Record::kMaxPeer),
                       .raw = std::string_view(text).substr(0, Record::kMaxRaw),
                       .sd = text};
  require_round_trip(std::vector(4, largest));
}

TEST_CASE("a flood of one line is packed within the limit on expansion") {
  const std::string line(140, 'a');
  const std::vector records(8192, Record{.raw = line});
  require_round_trip(records);
  std::size_t size = 0;
  for (const Block& block : pack_blocks(records)) size += block.bytes.size();
  CHECK(size < 2 * records.size());
}

TEST_CASE("a block must hold exactly its records") {
  const std::vector records(3, Record{.raw = "one line that says the same, the same, the same"});
  const Block block = pack_blocks(records).at(0);
  REQUIRE(block.bytes.front() == 1);
  CHECK(unpack_block(block.bytes, 3));
  CHECK_FALSE(unpack_block(block.bytes, 2));
  CHECK_FALSE(unpack_block(block.bytes, 4));

  const Buffer skippable_frame{0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 'x'};
  const Buffer empty_frame = zstd_block({});
  for (const Bytes trailer : {bytes_of("x"), Bytes(skippable_frame), Bytes(empty_frame).subspan(1)}) {
    CHECK_FALSE(unpack_block(ByteWriter().bytes(block.bytes).bytes(trailer).view(), 3));
  }
  const Buffer plain = ByteWriter().bytes(uncompressed_block(records[0])).bytes(bytes_of("x")).take();
  CHECK_FALSE(unpack_block(plain, 1));
  CHECK_FALSE(unpack_block(zstd_block(Bytes(plain).subspan(1)), 1));
}

TEST_CASE("a block that expands too far is refused") {
  const std::string text(Record::kMaxRaw, 'x');
  const Buffer plain = uncompressed_block({.raw = text});
  CHECK(unpack_block(plain, 1));
  CHECK_FALSE(unpack_block(zstd_block(Bytes(plain).subspan(1)), 1));
}

}  // namespace ratchetlog::test
