// The input is a list of changes to what an honest part's page or header holds, with checksums to match.
// Whatever reads a part must refuse it with an Error, or come to an end. The input is also read as a pattern.
#include "schema/store/segment/frame.hpp"
#include "tests/rig/test_log.hpp"
#include "verifier/index/hashing.hpp"
#include "verifier/index/part_builder.hpp"
#include "verifier/index/part_counts.hpp"
#include "verifier/index/pattern_words.hpp"
#include "verifier/index/query.hpp"

using namespace ratchetlog;
using namespace ratchetlog::indexing;

namespace {

// A part of one page, with its two frames unpacked.
struct OpenedPart {
  OpenedPart() {
    PartBuilder builder;
    Arena arena;
    for (std::int64_t block = 0; block < 3; ++block) {
      builder.add(
          test::full_record(fmt::format("root from 192.0.2.{} 00112233445566", block), block * kHour, arena));
      builder.add(test::full_record("rooted", 0, arena));
      builder.close_block({.seals = RowSpan::only(block), .first_seq = 2 * block, .end_seq = 2 * block + 2});
    }
    const Buffer file = builder.write({}, BlockSet().set());
    const PageEntry entry = Part(SegmentBytes::in_memory(file), "").header().pages.at(0);
    const auto content = [](Bytes frame) {
      return to_buffer(segment::unpack_frame(frame, segment::kMaxFrame)->bytes);
    };
    title = to_buffer(Bytes(file).first(entry.offset));
    page = content(Bytes(file).subspan(entry.offset, entry.size));
    header = content(Bytes(file).first(file.size() - 12).subspan(entry.offset + entry.size));
    header.resize(header.size() - ByteWriter().varint(entry.size).view().size() - sizeof entry.checksum);
  }

  Buffer packed() const {
    const auto frame = [](Bytes content) { return segment::pack_frame(std::array{content}, 1); };
    const Buffer stored_page = frame(page);
    const Buffer stored_header = frame(ByteWriter()
                                           .bytes(header)
                                           .varint(stored_page.size())
                                           .integer(quick_hash(text_of(stored_page)))
                                           .view());
    ByteWriter out;
    out.bytes(title)
        .bytes(stored_page)
        .bytes(stored_header)
        .integer(static_cast<std::uint32_t>(stored_header.size()));
    return out.integer(quick_hash(text_of(stored_header))).take();
  }

  Buffer title;
  Buffer page;
  Buffer header;  // Without the page's size and checksum, which end it.
};

void use(const Part& part) {
  static const Query query(
      {{.hosts = {"web*"}, .priority = "info", .pattern = "oote", .words = {"root"}}, {0, kDay}});
  query.bounds_in(part);

  std::vector<std::int64_t> matches;
  for (const indexing::Block& block : part.header().blocks) matches.push_back(block.records());
  const auto second = [](std::string_view term) { return std::to_string(time_of_term(term)); };
  const auto transport = [](std::string_view term) {
    return std::string(name_of(record_of_term(term).transport));
  };
  CountsByValues counts;
  count_in_part(part, {{kEventTermPrefix, second}, {kTransportTermPrefix, transport}}, matches, counts);

  PartBuilder builder;
  builder.add_blocks_of(part, BlockSet().set());
  builder.write({}, BlockSet().set());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const OpenedPart honest;
  OpenedPart opened = honest;
  // Four bytes each: the frame and the kind of change, the place, and a value.
  for (ByteReader changes({data, size}); changes.rest().size() >= 4;) {
    const auto kind = changes.integer<std::uint8_t>();
    Buffer& bytes = kind % 2 == 0 ? opened.page : opened.header;
    const auto place = bytes.begin() + changes.integer<std::uint16_t>() % std::ssize(bytes);
    const auto value = changes.integer<std::uint8_t>();
    kind / 2 == 1 ? void(bytes.insert(place, value)) : void(*place = value);
  }
  pieces_needed_by(text_of({data, size}));
  for (const Buffer& file : {opened.packed(), ByteWriter().bytes(honest.title).bytes({data, size}).take()}) {
    try {
      use(Part(SegmentBytes::in_memory(file), "doctored"));
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
