// Gathers the terms of blocks in memory, and turns them into parts.
#pragma once

#include "verifier/index/part.hpp"
#include "verifier/index/stored_terms.hpp"

namespace ratchetlog::indexing {

class PartBuilder {
 public:
  PartBuilder();

  // To the open block. Requires blocks().size() < kMostBlocksInPart, as the next two do.
  void add(const Record& record);

  void close_block(const Block& block);

  // Forgets the records that were added since the last block was closed.
  void abandon_block();

  // Takes over some blocks of a part, if no block is open. Requires room for them. After it throws, the
  // builder is of no use.
  void add_blocks_of(const Part& part, const BlockSet& chosen);

  const std::vector<Block>& blocks() const { return blocks_; }
  std::size_t memory() const { return memory_for(terms_.size(), postings_.size()) + text_.size(); }
  static std::size_t memory_for(std::size_t terms, std::size_t postings);

  // A part's file. Requires that some of blocks() are chosen.
  Buffer write(const Digest& log, const BlockSet& chosen) const;

 private:
  // The first and the last bytes of a term. With its size, they are all of a short one.
  using Ends = std::pair<std::uint64_t, std::uint64_t>;

  // A place in the hash table. Finding a short term touches nothing else.
  struct alignas(32) Slot {
    Ends ends;
    std::uint32_t hash = 0;         // Its top byte is the term's size.
    std::uint32_t term = 0;         // Counted from 1. Zero marks a free slot.
    std::uint32_t last_record = 0;  // That had it, counted from 1.
    std::uint32_t last_posting = 0;
  };

  struct TermPosting {
    std::uint32_t term;
    Posting posting;
  };

  std::string_view text_of_term(std::uint32_t term) const;
  Slot& slot_for(std::string_view term, std::uint32_t hash);
  static Ends ends_of(std::string_view term);
  std::uint32_t hash_of(std::string_view term) const;
  void grow_table();
  std::vector<std::uint32_t> sorted_terms(const std::vector<std::uint32_t>& posting_counts) const;

  std::uint64_t seed_;  // Senders must not be able to choose words that collide.
  StoredTermReader reader_;
  std::vector<std::uint32_t> hashes_;
  std::vector<Slot> table_;
  std::string text_;
  std::vector<std::uint32_t> terms_{0};  // Where the text of each ends.
  std::vector<TermPosting> postings_;    // Each term's are in the order of their blocks.
  std::vector<Block> blocks_;
  std::uint32_t records_ = 0;
  std::uint32_t records_before_block_ = 0;
  std::size_t postings_before_block_ = 0;
};

}  // namespace ratchetlog::indexing
