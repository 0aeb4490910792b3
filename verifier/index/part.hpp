// A *part* is one file of an index: some blocks, and the pages that say which terms they have. It is written
// once. Every byte is under a checksum, which is compared before the byte is used.
#pragma once

#include <bitset>

#include "schema/base/error.hpp"
#include "schema/store/segment/bytes.hpp"
#include "verifier/index/block.hpp"
#include "verifier/index/page.hpp"

namespace ratchetlog::indexing {

// By a block's place in its part.
using BlockSet = std::bitset<kMostBlocksInPart>;

// The terms from `first` to just before `end`, in the order of their bytes.
struct TermRange {
  std::string first;
  std::string end;

  static TermRange only(const std::string& term) { return {term, term + '\0'}; }
  static TermRange starting_with(const std::string& prefix);  // Its last byte must not be 0xff.
  static TermRange all() { return {"", "\xff"}; }             // No term starts with that byte.
};

struct PageEntry {
  std::string first_term;
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
  std::uint64_t offset = 0;  // Not stored: the pages follow the title, end to end.
};

struct PartHeader {
  Digest log{};
  std::uint64_t terms = 0;
  std::uint64_t postings = 0;
  std::vector<Block> blocks;
  std::vector<PageEntry> pages;
};

class PartWriter {
 public:
  PartWriter(const Digest& log, std::vector<Block> blocks);

  // As PageWriter::add().
  void add(std::string_view term, std::span<const Posting> postings);

  // The whole file. Call it once.
  Buffer finish();

 private:
  void write_page();

  PartHeader header_;
  PageWriter page_;
  ByteWriter file_;
};

// Every call throws Error, after the part's name, if what it reads is damaged or cannot be had.
class Part {
 public:
  // Reads only the header. Throws NewerFormat for a later release's file.
  Part(SegmentBytes bytes, std::string name);

  const PartHeader& header() const { return header_; }
  const std::string& name() const { return name_; }

  void for_each_term(const TermRange& range,
                     const std::function<void(std::string_view, std::span<const Posting>)>& visit) const;

  // Compares every checksum, and unpacks nothing.
  void check_pages() const;

 private:
  void parse_header(Bytes content, std::uint64_t pages_end);
  Buffer read_checked(std::uint64_t offset, std::uint64_t size, std::uint64_t checksum) const;
  void require(bool is_sound) const;

  SegmentBytes bytes_;
  std::string name_;
  PartHeader header_;
};

}  // namespace ratchetlog::indexing
