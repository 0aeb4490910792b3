// A *page* is a sorted run of terms, each with the blocks that have it. Like values are laid side by side, so
// that they compress well.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "schema/base/bytes.hpp"

namespace ratchetlog::indexing {

// So that one byte names a block.
inline constexpr std::size_t kMostBlocksInPart = 256;
inline constexpr std::size_t kLongestTerm = 300;
inline constexpr std::uint32_t kMostRecordsInBlock = 1 << 20;

// That many records of the block have the term.
struct Posting {
  std::uint32_t block : 8;
  std::uint32_t records : 24;
};

class PageWriter {
 public:
  // Requires rising terms, and for each at least one posting, by rising block.
  void add(std::string_view term, std::span<const Posting> postings);

  bool empty() const { return columns_.front().empty(); }
  bool is_full() const;

  // The compressed page. The writer is then empty.
  Buffer take();

 private:
  std::array<Buffer, 7> columns_;
  std::string last_term_;
  std::uint8_t last_first_block_ = 0;
};

// Returns false to stop. The views last for the call.
using TermVisitor = std::function<bool(std::string_view term, std::span<const Posting>)>;

// Visits the terms from `from` on. False if the page is malformed, or names a block from `blocks` on.
[[nodiscard]] bool read_page(Bytes stored, std::size_t blocks, std::string_view from,
                             const TermVisitor& visit);

}  // namespace ratchetlog::indexing
