#include "verifier/index/page.hpp"

#include <numeric>

#include "schema/store/segment/frame.hpp"

namespace ratchetlog::indexing {
namespace {

// A lookup unpacks one page, and each page pays for its own codes.
constexpr std::size_t kUsualPageSize = 32 << 10;
constexpr std::size_t kLargestPage = 64 << 10;
constexpr int kPageLevel = 1;

enum Column { kShared, kOwnLengths, kOwnText, kPostingCounts, kFirstBlocks, kGaps, kRecordCounts, kColumns };

void append_varint(Buffer& column, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) column.push_back(static_cast<std::uint8_t>(value | 0x80));
  column.push_back(static_cast<std::uint8_t>(value));
}

}  // namespace

void PageWriter::add(std::string_view term, std::span<const Posting> postings) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(term, last_term_).in1 - term.begin());
  const Bytes own = bytes_of(term.substr(shared));
  append_varint(columns_[kShared], shared);
  append_varint(columns_[kOwnLengths], own.size());
  columns_[kOwnText].insert(columns_[kOwnText].end(), own.begin(), own.end());
  last_term_ = term;

  columns_[kPostingCounts].push_back(static_cast<std::uint8_t>(postings.size() - 1));
  columns_[kFirstBlocks].push_back(static_cast<std::uint8_t>(postings.front().block - last_first_block_));
  last_first_block_ = postings.front().block;
  for (std::size_t next = 1; next < postings.size(); ++next)
    columns_[kGaps].push_back(static_cast<std::uint8_t>(postings[next].block - postings[next - 1].block - 1));
  for (const Posting posting : postings) append_varint(columns_[kRecordCounts], posting.records - 1U);
}

bool PageWriter::is_full() const {
  const auto add_size = [](std::size_t sum, const Buffer& column) { return sum + column.size(); };
  return std::accumulate(columns_.begin(), columns_.end(), std::size_t{0}, add_size) >= kUsualPageSize;
}

Buffer PageWriter::take() {
  ByteWriter sizes;
  for (const Buffer& column : columns_) sizes.varint(column.size());
  std::vector<Bytes> parts{sizes.view()};
  parts.insert(parts.end(), columns_.begin(), columns_.end());
  Buffer stored = segment::pack_frame(parts, kPageLevel);
  *this = {};
  return stored;
}

bool read_page(Bytes stored, std::size_t blocks, std::string_view from, const TermVisitor& visit) {
  const auto content = segment::unpack_frame(stored, kLargestPage);
  if (!content) return false;
  ByteReader page(content->bytes);
  std::array<std::uint64_t, kColumns> sizes{};
  for (std::uint64_t& size : sizes) size = page.varint();
  std::vector<ByteReader> columns;
  columns.reserve(kColumns);
  for (const std::uint64_t size : sizes) columns.emplace_back(page.bytes(size));
  if (!page.finished()) return false;

  std::array<char, kLongestTerm> text{};
  std::array<Posting, kMostBlocksInPart> postings{};
  std::size_t length = 0;
  std::uint8_t first_block = 0;
  bool has_begun = false;
  while (!columns[kShared].rest().empty()) {
    const std::uint64_t shared = columns[kShared].varint();
    const std::string_view own = text_of(columns[kOwnText].bytes(columns[kOwnLengths].varint()));
    if (shared > length || own.empty() || shared + own.size() > text.size()) return false;
    if (shared < length && static_cast<std::uint8_t>(own.front()) <= static_cast<std::uint8_t>(text[shared]))
      return false;
    length = shared + own.copy(&text[shared], own.size());

    const std::size_t count = columns[kPostingCounts].integer<std::uint8_t>() + 1U;
    first_block = static_cast<std::uint8_t>(first_block + columns[kFirstBlocks].integer<std::uint8_t>());
    const Bytes gaps = columns[kGaps].bytes(count - 1);
    if (gaps.size() != count - 1) return false;
    std::size_t block = first_block;
    for (std::size_t place = 0; place < count; ++place) {
      if (place > 0) block += gaps[place - 1] + 1U;
      const std::uint64_t more_records = columns[kRecordCounts].varint();
      if (block >= blocks || more_records >= kMostRecordsInBlock) return false;
      postings[place] = {static_cast<std::uint8_t>(block),
                         (static_cast<std::uint32_t>(more_records) + 1) & 0xffffff};
    }
    const std::string_view term(text.data(), length);
    has_begun = has_begun || term >= from;
    if (has_begun && !visit(term, std::span(postings).first(count)))
      return std::ranges::none_of(columns, &ByteReader::failed);
  }
  return std::ranges::all_of(columns, &ByteReader::finished);
}

}  // namespace ratchetlog::indexing
