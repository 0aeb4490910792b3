// The sizes that a segment's reader takes, each at its limit and just past it.
#include <ratchetlog/sign/scheme.hpp>

#include "tests/rig/segments.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

struct SmallSegment {
  SmallSegment() {
    log.start();
    log.send({"one", "two"});
    opened.emplace(segment_of(log));
    const auto records = segment::RecordFrame::parse(opened->records);
    frame = segment::SealFrame::parse(opened->seals, [&] { return &records.value(); }).value();
    for (segment::ChunkSeal& each : frame.seals) each.tree_before.reset();
  }

  // With a change to its last seal, which has the two messages.
  bool reads_seals(const std::function<void(segment::ChunkSeal&)>& change) const {
    segment::SealFrame changed = frame;
    change(changed.seals.back());
    OpenedSegment doctored = *opened;
    doctored.seals = changed.encode();
    return segment::ChunkReader(SegmentBytes::in_memory(doctored.packed()), {}).seals(0) != nullptr;
  }

  TestLog log;
  std::optional<OpenedSegment> opened;
  segment::SealFrame frame;
};

TEST_CASE("a segment's seals are read up to each limit, and not past it") {
  using segment::ChunkSeal;
  const SmallSegment small;
  const std::size_t over = GENERATE(0U, 1U);
  const bool is_within = over == 0;
  CHECK(small.reads_seals([&](ChunkSeal& each) {
    each.row.signature.resize(sign::kMaxSignatureSize + over);
  }) == is_within);
  CHECK(small.reads_seals([&](ChunkSeal& each) {
    each.row.attachments.frontier.resize(64 * sizeof(Digest) + over);
  }) == is_within);
  CHECK(small.reads_seals([&](ChunkSeal& each) { each.row.attachments.salts.resize(32 + over); }) ==
        is_within);

  // The length of the attestations takes four bytes in place of one.
  const std::size_t room = segment::kMaxSharedFrame - small.frame.encode().size() - 3;
  CHECK(small.reads_seals([&](ChunkSeal& each) { each.attestations.resize(room + over); }) == is_within);

  segment::SealFrame many = small.frame;
  many.seals = {
      *std::ranges::find_if(many.seals, [](const ChunkSeal& each) { return each.row.seal.closes(); })};
  while (many.seals.size() < segment::kMaxSealsInChunk + over) {
    many.seals.push_back(many.seals.back());
    ++many.seals.back().row.seal.number;
    many.seals.back().row.signature.clear();
    many.seals.back().row.shared = 0;
  }
  CHECK(segment::SealFrame::parse(many.encode(), [] { return nullptr; }).has_value() == is_within);
}

TEST_CASE("a segment's records are read up to their limits, and not past them") {
  const std::size_t over = GENERATE(0U, 1U);
  const auto reads = [](std::size_t count, const Record& record) {
    segment::RecordFrameWriter writer;
    while (count-- > 0) writer.add(record);
    return segment::RecordFrame::parse(
               segment::unpack_frame(writer.pack(1), segment::kMaxFrame).value().bytes)
        .has_value();
  };
  CHECK(reads(Seal::kMaxCount + over, {}) == (over == 0));
  CHECK(reads(1, {.raw = std::string(Record::kMaxRaw + over, 'x')}) == (over == 0));
  CHECK(reads(1, {.peer = std::string(Record::kMaxPeer + over, 'x')}) == (over == 0));
}

TEST_CASE("an idle segment keeps no large key, and a handover has a limit") {
  SmallSegment small;
  const std::size_t over = GENERATE(0U, 1U);
  small.opened->index.keys.at(0).handover.resize((3 << 20) + over);
  segment::ChunkReader reader(SegmentBytes::in_memory(small.opened->packed()), {});
  REQUIRE(reader.fault().has_value() == (over > 0));
  if (over > 0) return;
  CHECK(reader.index().keys.empty());
  CHECK(SegmentQueries(reader).key_row_for(0).value().handover.size() == 3 << 20);
  CHECK(reader.holds_chunks());
  reader.forget_chunks();
  CHECK_FALSE(reader.holds_chunks());
}

TEST_CASE("a header's fraction of a second comes back, whether or not it could be left out") {
  const std::vector<std::pair<std::string, std::optional<Micros>>> cases{
      {"<1>1 12:00:00.000042Z host ", 5 * kSecond + 42},
      {"<1>1 12:00:00.000043Z host ", 42},
      {"000042 no dot ", 42},
      {"a.b 00.000042 ", 42},
      {"00.000000", std::nullopt},
      {".551615", -1},
      {"00.042", 42000}};
  segment::RecordFrameWriter writer;
  for (const auto& [header, time] : cases) {
    const auto size = static_cast<std::uint32_t>(header.size());
    writer.add({.raw = header, .event_time = time, .host = {size - 2, 2}, .message = {size, 0}});
  }
  const segment::FrameContent content = segment::unpack_frame(writer.pack(1), segment::kMaxFrame).value();
  CHECK(text_of(content.bytes).find("12:00:00.Z host") != std::string_view::npos);
  const segment::RecordFrame frame = segment::RecordFrame::parse(content.bytes).value();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Record& record = frame.records.at(index);
    CHECK(record.raw == cases[index].first);
    CHECK(record.event_time == cases[index].second);
    CHECK(record.text(record.host) == record.raw.substr(record.raw.size() - 2));
  }
}

}  // namespace
}  // namespace ratchetlog::test
