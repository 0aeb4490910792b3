#include "verifier/index/part_builder.hpp"

namespace ratchetlog::indexing {
namespace {

// How many terms ahead memory is asked for.
constexpr std::size_t kLookAhead = 12;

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

// With the table at its emptiest, and what write() adds.
std::size_t PartBuilder::memory_for(std::size_t terms, std::size_t postings) {
  return terms * (2 * sizeof(Terms::Entry) + 64) + postings * (sizeof(TermPosting) + sizeof(Posting));
}

std::size_t PartBuilder::memory() const {
  return memory_for(terms_.entries().size() + open_.size(), postings_.size() + open_.size()) +
         terms_.size_of_long_terms() + open_.size_of_long_terms();
}

void PartBuilder::close_block(const Block& block) {
  const std::span<const BlockTerms::Counted> counted = open_.counted();
  terms_.reserve(counted.size());
  keys_.clear();
  for (const BlockTerms::Counted& each : counted) keys_.push_back(terms_.key_of(each.term));

  const std::size_t postings_before = postings_.size();
  for (std::size_t place = 0; place < counted.size(); ++place) {
    if (place + 2 * kLookAhead < counted.size()) {
      terms_.prefetch_slot(keys_[place + 2 * kLookAhead]);
      terms_.prefetch_entry(keys_[place + kLookAhead]);
    }
    const std::uint32_t term = terms_.find_or_add(keys_[place], counted[place].term);
    std::uint32_t& postings_to_last = terms_.entries()[term].value;
    if (postings_to_last <= postings_before) {
      postings_.push_back({term, {static_cast<std::uint8_t>(blocks_.size()), 0}});
      postings_to_last = static_cast<std::uint32_t>(postings_.size());
    }
    Posting& posting = postings_[postings_to_last - 1].posting;
    posting.records =
        std::min<std::uint32_t>(posting.records + counted[place].records, kMostRecordsInBlock) & 0xffffff;
  }
  blocks_.push_back(block);
  open_.clear();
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
    const PaddedTerm padded(term);
    terms_.reserve(1);
    const std::uint32_t number = terms_.find_or_add(terms_.key_of(padded.view()), padded.view());
    for (const Posting each : postings) {
      if (chosen[each.block]) postings_.push_back({number, {new_places[each.block], each.records}});
    }
  });
}

// Those that have a posting, as their stored forms sort.
std::vector<std::uint32_t> PartBuilder::sorted_terms(const std::vector<std::uint32_t>& posting_counts) const {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed;
  keyed.reserve(posting_counts.size());
  for (std::uint32_t term = 0; term < posting_counts.size(); ++term) {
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
  std::vector<std::uint32_t> ends(terms_.entries().size());
  for (const TermPosting& each : postings_) ends[each.term] += chosen[each.posting.block] ? 1U : 0U;
  const std::vector<std::uint32_t> sorted = sorted_terms(ends);
  std::uint32_t total = 0;
  for (const std::uint32_t term : sorted) total += std::exchange(ends[term], total);
  std::vector<Posting> postings(total);
  for (const auto& [term, posting] : postings_) {
    if (chosen[posting.block]) postings[ends[term]++] = {new_places[posting.block], posting.records};
  }

  PartWriter writer(log, std::move(blocks));
  std::string stored;
  std::uint32_t start = 0;
  for (std::size_t place = 0; place < sorted.size(); ++place) {
    if (place + kLookAhead < sorted.size()) {
      __builtin_prefetch(&terms_.entries()[sorted[place + kLookAhead]]);
      __builtin_prefetch(&ends[sorted[place + kLookAhead]]);
    }
    const std::uint32_t term = sorted[place];
    const std::string_view text = text_of_term(term);
    stored.assign(is_number(text) ? 1 : 0, kNumberMark).append(text);
    writer.add(stored, std::span(postings).subspan(start, ends[term] - start));
    start = ends[term];
  }
  return writer.finish();
}

}  // namespace ratchetlog::indexing
