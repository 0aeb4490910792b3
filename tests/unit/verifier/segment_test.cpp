#include "schema/proof/proof.hpp"
#include "schema/store/segment/redact.hpp"
#include "tests/rig/officer.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/rig/segments.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

Checked check_segments(const TestLog& log, const std::vector<Buffer>& segments) {
  return log.check(request_for_segments(log, segments));
}

// Each batch takes more than half of a chunk.
struct LogOfManyChunks : TestLog {
  explicit LogOfManyChunks(const Options& options = {}) : TestLog(options) {
    start();
    for (char letter = 'a'; letter < 'e'; ++letter) {
      std::vector<std::string> texts(100, "short");
      std::fill_n(texts.begin() + 1, 20, std::string(90'000, letter));
      send(texts);
    }
    stop();
  }
};

std::size_t chunks_in(const Buffer& bytes) {
  return segment::ChunkReader(SegmentBytes::in_memory(bytes), {}).index().chunks.size();
}

}  // namespace

TEST_CASE("segments hold what their store does, however the log is cut") {
  const SampleLog log;
  const std::vector<SeenEntry> honest = log.check().entries;
  const std::int64_t size = GENERATE(1, 2, 5, 13);
  std::vector<Buffer> segments;
  for (std::int64_t first = 0; first <= 12; first += size)
    segments.insert(segments.begin(),
                    segment_of(log, RowSpan{first, std::min<std::int64_t>(first + size - 1, 12)}));
  Request request = request_for_segments(log, segments);
  request.most_open_stores = 2;
  CHECK(log.check(request).outcome() == "intact");
  CHECK(log.check(request).entries == honest);
  for (std::int64_t seq = 0; seq < 20; ++seq) {
    request.scope.seqs = RowSpan::only(seq);
    CHECK(log.check(request).entries == std::vector{honest.at(static_cast<std::size_t>(seq))});
  }
}

TEST_CASE("a seal that was taken out of a segment is missed, though another holds it") {
  const SampleLog log;
  ByteWriter out;
  SegmentWriter writer([&](Bytes bytes) { out.bytes(bytes); });
  open_source(log.folder.store())->run([&](LogQueries& store) {
    writer.add_key(*store.key_row_for(0));
    for (const std::int64_t number : {3, 4, 6}) REQUIRE(writer.add_batch(*store.batch(*store.seal(number))));
    CHECK_THROWS_WITH(writer.add_batch(*store.batch(*store.seal(5))), mentions("cannot hold both"));
  });
  writer.finish();
  CHECK(check_segments(log, {to_buffer(out.view())}).outcome() == "missing 5-7");
  CHECK(check_segments(log, {segment_of(log), out.take()}).outcome() == "missing 5-7");
}

TEST_CASE("no byte of a segment can change what is vouched for") {
  TestLog log;
  log.start();
  // A small batch has its hashes left out, and a large one has them stored.
  log.send(std::vector<std::string>(GENERATE(2U, 60U), "a"));
  log.stop();
  const Buffer honest = segment_of(log, RowSpan{4, 4});
  const std::vector<SeenEntry> entries = check_segments(log, {honest}).entries;
  REQUIRE(entries.size() == log.sent.size());
  const auto is_noticed = [&](const Buffer& doctored) {
    const Checked checked = check_segments(log, {doctored});
    const bool is_intact = checked.report.verdict() == Verdict::kIntact;
    REQUIRE((!is_intact || checked.entries == entries));
    for (const SeenEntry& entry : checked.entries)
      REQUIRE((entry.trust != Trust::kTrusted || std::ranges::count(entries, entry) == 1));
    return !is_intact;
  };

  SECTION("as stored") {
    for (std::size_t place = segment::kTitle.size(); place < honest.size(); place += 7) {
      Buffer doctored = honest;
      doctored[place] ^= 0x01;
      is_noticed(doctored);
      CHECK(is_noticed(to_buffer(Bytes(honest).first(place))));
    }
  }
  SECTION("in the records, with a checksum to match") {
    OpenedSegment opened(honest);
    REQUIRE_FALSE(is_noticed(opened.packed()));
    for (std::size_t place = 0; place < opened.records.size(); place += 1 + place / 100) {
      CAPTURE(place);
      opened.records[place] ^= 0x01;
      CHECK(is_noticed(opened.packed()));
      opened.records[place] ^= 0x01;
    }
  }
  SECTION("in the seals and the index, with a checksum to match") {
    OpenedSegment opened(honest);
    for (std::size_t place = 0; place < opened.seals.size(); place += 3) {
      opened.seals[place] ^= 0x41;
      is_noticed(opened.packed());
      opened.seals[place] ^= 0x41;
    }
    for (std::size_t back = 1; back <= 12; ++back)
      CHECK(is_noticed(opened.packed([&](Buffer& index) { index[index.size() - back] ^= 0x01; })));
  }
}

TEST_CASE("a frame cannot expand without bound") {
  const Buffer zeros(1 << 20);
  const Buffer stored = segment::pack_frame(std::array{Bytes(zeros)}, 1);
  CHECK(stored.size() == zeros.size() / segment::kMaxExpansion);
  CHECK(segment::unpack_frame(stored, zeros.size()));
  CHECK_FALSE(segment::unpack_frame(stored, zeros.size() - 1));
  CHECK_FALSE(segment::unpack_frame(Bytes(stored).first(stored.size() - 1), zeros.size()));
}

TEST_CASE("a record is proved from its own chunk alone") {
  const LogOfManyChunks log;
  const SegmentBytes whole = SegmentBytes::in_memory(segment_of(log));
  const segment::Index index = segment::ChunkReader(whole, {}).index();
  REQUIRE(index.chunks.size() == 4);
  std::set<std::uint64_t> offsets;
  SegmentSource source("watched", {whole.size, [&](std::uint64_t offset, std::size_t count) {
                                     offsets.insert(offset);
                                     return whole.read(offset, count);
                                   }});
  offsets.clear();
  const auto prove = [](LogQueries& store) { return Proof::of(store, 250).encode(); };
  CHECK(source.read(prove) == open_source(log.folder.store())->read(prove));
  CHECK(offsets == std::set{index.chunks[2].offset, index.chunks[2].offset + index.chunks[2].seal_bytes});
}

TEST_CASE("threads share a segment's chunks, and damaged records are placed to their chunk") {
  const LogOfManyChunks log;
  Buffer bytes = segment_of(log);
  const std::size_t jobs = GENERATE(1U, 4U);
  const auto check = [&] {
    Request request = request_for_segments(log, {bytes});
    request.jobs = jobs;
    return log.check(request);
  };
  CHECK(check().messages(Trust::kTrusted) == log.sent);
  const segment::ChunkEntry chunk =
      segment::ChunkReader(SegmentBytes::in_memory(bytes), {}).index().chunks.at(1);
  bytes[chunk.offset + chunk.seal_bytes + 20] ^= 0x10;
  CHECK(check().outcome() == "altered 102-201");
}

TEST_CASE("a redaction rewrites one chunk of a segment in memory") {
  const Officer officer;
  const LogOfManyChunks log({.policy = {.officer = officer.key}});
  const PublicKeyFile key = log.request().keys[0]->file();
  const SegmentBytes honest = SegmentBytes::in_memory(segment_of(log));
  ByteWriter out;
  const auto sink = [&](Bytes bytes) { out.bytes(bytes); };
  CHECK_THROWS_WITH(redact_segment(honest, Officer(2).order(log, 103), key, sink),
                    mentions("not from the officer"));
  CHECK_THROWS_WITH(redact_segment(honest, officer.order(log, 103, Digest{1}), key, sink),
                    mentions("not the one"));
  REQUIRE(out.view().empty());

  REQUIRE(redact_segment(honest, officer.order(log, 103), key, sink));
  const Checked checked = check_segments(log, {to_buffer(out.view())});
  CHECK(chunks_in(out.take()) == 4);
  CHECK(checked.outcome() == "intact");
  CHECK(checked.report.redacted == 1);
  CHECK(std::ranges::count(checked.messages(), std::string(90'000, 'b')) == 19);
}

TEST_CASE("a segment that is replaced while it is read accuses nobody") {
  const SampleLog log;
  const auto file = log.scratch / "log.seg";
  set_file_content(file, std::string(text_of(segment_of(log))));
  const auto source = open_source(file);
  set_file_content(file, std::string(text_of(segment_of(log, RowSpan{0, 3}))));
  CHECK_THROWS_WITH(source->read_end(), mentions("changed while it was read"));
}

}  // namespace ratchetlog::test
