#include "verifier/index/part.hpp"

#include "schema/base/version.hpp"
#include "schema/filter/terms.hpp"
#include "schema/log/format/steps.hpp"
#include "schema/store/segment/frame.hpp"
#include "verifier/index/hashing.hpp"

namespace ratchetlog::indexing {
namespace {

constexpr std::string_view kPartTitle = "ratchetlog index 1\n";
constexpr std::size_t kLongestPartTitle = 64;
constexpr std::size_t kPartTrailerSize = sizeof(std::uint32_t) + sizeof(std::uint64_t);
constexpr std::size_t kLargestStoredPiece = 4 << 20;
constexpr int kHeaderLevel = 3;

// Each is stored as a step from the same member of the block before.
template <typename BlockType>
auto numbers_of(BlockType& block) {
  return std::array{&block.seals.first, &block.seals.last,  &block.first_seq,     &block.end_seq,
                    &block.period,      &block.batch_count, &block.batches.first, &block.batches.last,
                    &block.times.first, &block.times.last,  &block.checked_at};
}

bool is_ordered_span(std::int64_t first, std::int64_t last) {
  return 0 <= first && first <= last && last <= kMaxOrdinal;
}

bool is_well_formed(const Block& block) {
  return is_ordered_span(block.seals.first, block.seals.last) &&
         is_ordered_span(block.first_seq, block.end_seq) &&
         is_ordered_span(block.batches.first, block.batches.last) && block.times.first <= block.times.last &&
         is_ordered_span(block.batch_count, block.records()) && block.records() <= kMostRecordsInBlock;
}

Buffer encoded(const PartHeader& header) {
  ByteWriter out;
  out.varint(kTermsVersion).bytes(header.log).varint(header.terms).varint(header.postings);
  out.varint(header.blocks.size());
  const Block none{.seals = {0, 0}};
  const Block* before = &none;
  for (const Block& block : header.blocks) {
    const auto earlier = numbers_of(*before);
    const auto numbers = numbers_of(block);
    for (std::size_t place = 0; place < numbers.size(); ++place)
      out.varint(step_between(*earlier[place], *numbers[place]));
    out.varint(block.is_pruned ? 1 : 0).varint(block.redactions).bytes(block.fingerprint);
    before = &block;
  }
  for (const PageEntry& page : header.pages)
    out.sized(bytes_of(page.first_term)).varint(page.size).integer(page.checksum);
  return out.take();
}

}  // namespace

std::uint64_t redaction_mark(std::int64_t seq) {
  return quick_hash(text_of(ByteWriter().integer(seq).view()));
}

TermRange TermRange::starting_with(const std::string& prefix) {
  TermRange range{prefix, prefix};
  ++range.end.back();
  return range;
}

PartWriter::PartWriter(const Digest& log, std::vector<Block> blocks)
    : header_{.log = log, .blocks = std::move(blocks)} {
  file_.bytes(bytes_of(kPartTitle));
}

void PartWriter::add(std::string_view term, std::span<const Posting> postings) {
  if (page_.empty()) header_.pages.push_back({std::string(term)});
  page_.add(term, postings);
  ++header_.terms;
  header_.postings += postings.size();
  if (page_.is_full()) write_page();
}

void PartWriter::write_page() {
  const Buffer stored = page_.take();
  header_.pages.back().size = stored.size();
  header_.pages.back().checksum = quick_hash(text_of(stored));
  file_.bytes(stored);
}

Buffer PartWriter::finish() {
  if (!page_.empty()) write_page();
  const Buffer content = encoded(header_);
  const Buffer stored = segment::pack_frame(std::array{Bytes(content)}, kHeaderLevel);
  file_.bytes(stored).integer(static_cast<std::uint32_t>(stored.size())).integer(quick_hash(text_of(stored)));
  return file_.take();
}

Part::Part(SegmentBytes bytes, std::string name) : bytes_(std::move(bytes)), name_(std::move(name)) {
  const Buffer start = bytes_.read(0, std::min<std::uint64_t>(bytes_.size, kLongestPartTitle));
  refuse_newer_format(text_of(start), "index", name_);
  require(text_of(start).starts_with(kPartTitle) && bytes_.size >= kPartTitle.size() + kPartTrailerSize);

  const std::uint64_t end = bytes_.size - kPartTrailerSize;
  const Buffer trailer = bytes_.read(end, kPartTrailerSize);
  ByteReader in(trailer);
  const auto size = in.integer<std::uint32_t>();
  require(size <= end - kPartTitle.size());
  const auto content =
      segment::unpack_frame(read_checked(end - size, size, in.integer<std::uint64_t>()), kLargestStoredPiece);
  if (!content) throw Error("{}: damaged", name_);
  parse_header(content->bytes, end - size);
}

void Part::parse_header(Bytes content, std::uint64_t pages_end) {
  ByteReader in(content);
  if (in.varint() != kTermsVersion) throw Error("{}: made by a release that splits words differently", name_);
  header_ = {in.digest(), in.varint(), in.varint()};
  const std::uint64_t blocks = in.varint();
  require(blocks > 0 && blocks <= kMostBlocksInPart && header_.terms <= header_.postings &&
          header_.postings <= pages_end * segment::kMaxExpansion);
  for (Block block{.seals = {0, 0}}; header_.blocks.size() < blocks;) {
    for (std::int64_t* number : numbers_of(block)) *number = take_step(*number, in.varint());
    const std::uint64_t flags = in.varint();
    block.is_pruned = flags == 1;
    block.redactions = in.varint();
    put_bytes(block.fingerprint.data(), in.bytes(block.fingerprint.size()));
    require(flags <= 1 && is_well_formed(block));
    header_.blocks.push_back(block);
  }

  std::uint64_t offset = kPartTitle.size();
  while (!in.rest().empty()) {
    PageEntry page{std::string(text_of(in.sized())), in.varint(), in.integer<std::uint64_t>(), offset};
    require(page.size <= pages_end - offset &&
            (header_.pages.empty() || header_.pages.back().first_term < page.first_term));
    offset += page.size;
    header_.pages.push_back(std::move(page));
  }
  require(in.finished() && offset == pages_end);
}

void Part::for_each_term(const TermRange& range,
                         const std::function<void(std::string_view, std::span<const Posting>)>& visit) const {
  const TermVisitor within_range = [&](std::string_view term, std::span<const Posting> postings) {
    if (term >= range.end) return false;
    visit(term, postings);
    return true;
  };
  auto page = std::ranges::upper_bound(header_.pages, range.first, {}, &PageEntry::first_term);
  if (page != header_.pages.begin()) --page;
  for (; page != header_.pages.end() && page->first_term < range.end; ++page) {
    require(read_page(read_checked(page->offset, page->size, page->checksum), header_.blocks.size(),
                      range.first, within_range));
  }
}

void Part::check_pages() const {
  for (const PageEntry& page : header_.pages) read_checked(page.offset, page.size, page.checksum);
}

Buffer Part::read_checked(std::uint64_t offset, std::uint64_t size, std::uint64_t checksum) const {
  require(size <= kLargestStoredPiece);
  Buffer stored = bytes_.read(offset, size);
  require(quick_hash(text_of(stored)) == checksum);
  return stored;
}

void Part::require(bool is_sound) const {
  if (!is_sound) throw Error("{}: damaged", name_);
}

}  // namespace ratchetlog::indexing
