// Gathers the terms of blocks in memory, and turns them into parts.
#pragma once

#include "verifier/index/block_terms.hpp"
#include "verifier/index/part.hpp"

namespace ratchetlog::indexing {

class PartBuilder {
 public:
  // To the open block. Requires blocks().size() < kMostBlocksInPart, as the next two do.
  void add(const Record& record) { open_.add(record); }

  void close_block(const Block& block);

  // Forgets the records that were added since the last block was closed.
  void abandon_block() { open_.clear(); }

  // Takes over some blocks of a part, if no block is open. Requires room for them. After it throws, the
  // builder is of no use.
  void add_blocks_of(const Part& part, const BlockSet& chosen);

  const std::vector<Block>& blocks() const { return blocks_; }
  std::size_t memory() const;
  static std::size_t memory_for(std::size_t terms, std::size_t postings);

  // A part's file. Requires that some of blocks() are chosen.
  Buffer write(const Digest& log, const BlockSet& chosen) const;

 private:
  struct TermPosting {
    std::uint32_t term;  // Its place in the table.
    Posting posting;
  };

  // For each term, one past the place of its last posting of a block that was closed here.
  using Terms = TermTable<std::uint32_t>;

  std::string_view text_of_term(std::uint32_t term) const { return terms_.text_of(terms_.entries()[term]); }
  std::vector<std::uint32_t> sorted_terms(const std::vector<std::uint32_t>& posting_counts) const;

  BlockTerms open_;
  Terms terms_{1 << 12};
  std::vector<Terms::Key> keys_;
  std::vector<TermPosting> postings_;  // Each term's are in the order of their blocks.
  std::vector<Block> blocks_;
};

}  // namespace ratchetlog::indexing
