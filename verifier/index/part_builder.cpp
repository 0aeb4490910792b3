#include "verifier/index/part_builder.hpp"

#include <cstring>
#include <random>

#include "verifier/index/hashing.hpp"

namespace ratchetlog::indexing {
namespace {

constexpr std::size_t kFirstTableSize = 1 << 12;

template <typename Number>
std::pair<std::uint64_t, std::uint64_t> ends_as(std::string_view term) {
  Number first = 0;
  Number last = 0;
  std::memcpy(&first, term.data(), sizeof first);
  std::memcpy(&last, term.data() + term.size() - sizeof last, sizeof last);
  return {first, last};
}

// Terms sort as these do, where these differ. Numbers come first, and take four bits a character.
std::uint64_t sort_key_of(std::string_view term) {
  const bool has_letters = !is_number(term);
  const unsigned width = has_letters ? 8 : 4;
  const unsigned least = has_letters ? 0 : '.' - 1;
  std::uint64_t key = has_letters ? 1 : 0;
  for (std::size_t place = 0; place < 56 / width; ++place)
    key = key << width | (place < term.size() ? static_cast<std::uint8_t>(term[place]) - least : 0U);
  return key;
}

}  // namespace

PartBuilder::PartBuilder() : seed_(std::random_device()()), table_(kFirstTableSize) {}

// With the table at its emptiest, and what write() adds.
std::size_t PartBuilder::memory_for(std::size_t terms, std::size_t postings) {
  return terms * (3 * sizeof(Slot) + 32) + postings * (sizeof(TermPosting) + sizeof(Posting));
}

std::string_view PartBuilder::text_of_term(std::uint32_t term) const {
  return {text_.data() + terms_[term - 1], terms_[term] - terms_[term - 1]};
}

inline PartBuilder::Ends PartBuilder::ends_of(std::string_view term) {
  if (term.size() >= 8) return ends_as<std::uint64_t>(term);
  if (term.size() >= 4) return ends_as<std::uint32_t>(term);
  if (term.size() >= 2) return ends_as<std::uint16_t>(term);
  return term.empty() ? Ends() : ends_as<std::uint8_t>(term);
}

inline std::uint32_t PartBuilder::hash_of(std::string_view term) const {
  const std::size_t size = std::min<std::size_t>(term.size(), 0xff);
  return static_cast<std::uint32_t>(size << 24 | (quick_hash(term, seed_) & 0xffffff));
}

[[gnu::always_inline]] inline PartBuilder::Slot& PartBuilder::slot_for(std::string_view term,
                                                                       std::uint32_t hash) {
  const Ends ends = ends_of(term);
  for (std::size_t place = hash;; ++place) {
    Slot& slot = table_[place & (table_.size() - 1)];
    if (slot.term == 0) {
      slot = {ends, hash, static_cast<std::uint32_t>(terms_.size())};
      text_ += term;
      terms_.push_back(static_cast<std::uint32_t>(text_.size()));
      return slot;
    }
    if (slot.hash == hash && slot.ends == ends &&
        (term.size() <= sizeof ends || text_of_term(slot.term) == term))
      return slot;
  }
}

void PartBuilder::grow_table() {
  std::vector<Slot> larger(2 * table_.size());
  for (const Slot& slot : table_) {
    if (slot.term == 0) continue;
    std::size_t place = slot.hash;
    while (larger[place & (larger.size() - 1)].term != 0) ++place;
    larger[place & (larger.size() - 1)] = slot;
  }
  table_ = std::move(larger);
}

void PartBuilder::add(const Record& record) {
  const std::span<const std::string_view> terms = reader_.terms_of(record);
  while (3 * (terms_.size() + terms.size()) > 2 * table_.size()) grow_table();
  hashes_.resize(terms.size());
  for (std::size_t place = 0; place < terms.size(); ++place) {
    hashes_[place] = hash_of(terms[place]);
    __builtin_prefetch(&table_[hashes_[place] & (table_.size() - 1)]);
  }
  ++records_;
  for (std::size_t place = 0; place < terms.size(); ++place) {
    Slot& slot = slot_for(terms[place], hashes_[place]);
    if (slot.last_record <= records_before_block_) {
      slot.last_posting = static_cast<std::uint32_t>(postings_.size());
      postings_.push_back({slot.term, {static_cast<std::uint8_t>(blocks_.size()), 1}});
    } else if (slot.last_record != records_) {
      ++postings_[slot.last_posting].posting.records;
    }
    slot.last_record = records_;
  }
}

void PartBuilder::close_block(const Block& block) {
  blocks_.push_back(block);
  postings_before_block_ = postings_.size();
  records_before_block_ = records_;
}

void PartBuilder::abandon_block() {
  postings_.resize(postings_before_block_);
  records_before_block_ = records_;
}

void PartBuilder::add_blocks_of(const Part& part, const BlockSet& chosen) {
  std::array<std::uint8_t, kMostBlocksInPart> new_places{};
  for (std::size_t place = 0; place < part.header().blocks.size(); ++place) {
    if (!chosen[place]) continue;
    new_places[place] = static_cast<std::uint8_t>(blocks_.size());
    blocks_.push_back(part.header().blocks[place]);
  }
  part.for_each_term(TermRange::all(), [&](std::string_view term, std::span<const Posting> postings) {
    if (term.front() == kNumberMark) term.remove_prefix(1);
    if (3 * terms_.size() > 2 * table_.size()) grow_table();
    const std::uint32_t number = slot_for(term, hash_of(term)).term;
    for (const Posting each : postings) {
      if (chosen[each.block]) postings_.push_back({number, {new_places[each.block], each.records}});
    }
  });
  postings_before_block_ = postings_.size();
}

// Those that have a posting, as their stored forms sort.
std::vector<std::uint32_t> PartBuilder::sorted_terms(const std::vector<std::uint32_t>& posting_counts) const {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed;
  keyed.reserve(terms_.size());
  for (std::uint32_t term = 1; term < terms_.size(); ++term) {
    if (posting_counts[term] > 0) keyed.emplace_back(sort_key_of(text_of_term(term)), term);
  }
  std::ranges::sort(keyed, [&](const auto& one, const auto& other) {
    return one.first != other.first ? one.first < other.first
                                    : text_of_term(one.second) < text_of_term(other.second);
  });
  std::vector<std::uint32_t> sorted(keyed.size());
  std::ranges::transform(keyed, sorted.begin(), [](const auto& each) { return each.second; });
  return sorted;
}

Buffer PartBuilder::write(const Digest& log, const BlockSet& chosen) const {
  std::vector<Block> blocks;
  std::array<std::uint8_t, kMostBlocksInPart> new_places{};
  for (std::size_t place = 0; place < blocks_.size(); ++place) {
    new_places[place] = static_cast<std::uint8_t>(blocks.size());
    if (chosen[place]) blocks.push_back(blocks_[place]);
  }

  // A counting sort by term, after which `ends` says where each term's postings end.
  const std::span closed = std::span(postings_).first(postings_before_block_);
  std::vector<std::uint32_t> ends(terms_.size());
  for (const TermPosting& each : closed) ends[each.term] += chosen[each.posting.block] ? 1U : 0U;
  const std::vector<std::uint32_t> sorted = sorted_terms(ends);
  std::uint32_t total = 0;
  for (const std::uint32_t term : sorted) total += std::exchange(ends[term], total);
  std::vector<Posting> postings(total);
  for (const auto& [term, posting] : closed) {
    if (chosen[posting.block]) postings[ends[term]++] = {new_places[posting.block], posting.records};
  }

  PartWriter writer(log, std::move(blocks));
  std::string stored;
  std::uint32_t start = 0;
  for (const std::uint32_t term : sorted) {
    const std::string_view text = text_of_term(term);
    stored.assign(is_number(text) ? 1 : 0, kNumberMark).append(text);
    writer.add(stored, std::span(postings).subspan(start, ends[term] - start));
    start = ends[term];
  }
  return writer.finish();
}

}  // namespace ratchetlog::indexing
