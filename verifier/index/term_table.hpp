// A hash table from terms to values, for the inner loop of indexing. Most terms are short, and such a term is
// its own key, so finding it takes no branch that depends on its size.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "schema/filter/term_padding.hpp"
#include "verifier/index/hashing.hpp"

namespace ratchetlog::indexing {

// A copy of a short term, after which kTermPadding bytes can be read. A long one needs none.
class PaddedTerm {
 public:
  explicit PaddedTerm(std::string_view term = {}) : term_(term) { term.copy(room_.data(), room_.size()); }
  std::string_view view() const {
    return term_.size() < room_.size() ? std::string_view(room_.data(), term_.size()) : term_;
  }

 private:
  std::string_view term_;
  std::array<char, kTermPadding> room_{};
};

// kTermPadding bytes must be readable from the start of each term that it is given.
template <typename Value>
class TermTable {
 public:
  // A short term, padded with zeros and ended by its size. For a long one, its hash and kLong.
  using Words = std::array<std::uint64_t, 2>;

  struct Key {
    Words words;
    std::uint32_t hash;
  };

  struct Entry {
    Words words;
    std::uint32_t size;
    std::uint32_t start;  // Of a long term's text.
    Value value;
  };

  // `slots` is a power of two.
  explicit TermTable(std::size_t slots) : slots_(slots) {
    std::random_device random;
    for (std::uint64_t& seed : seeds_) seed = std::uint64_t{random()} << 32 | random() | 1;
  }

  [[gnu::always_inline]] Key key_of(std::string_view term) const {
    Words words{0, kLong};
    if (term.size() < sizeof words) {
      std::memcpy(words.data(), term.data(), sizeof words);
      const Shape& shape = kShapes[term.size()];
      words = {words[0] & shape.kept[0], (words[1] & shape.kept[1]) | shape.size};
    } else {
      words[0] = quick_hash(term, seeds_[0]);
    }
    const std::uint64_t sum = words[0] * seeds_[0] + words[1] * seeds_[1];
    return {words, static_cast<std::uint32_t>((sum ^ sum >> 32) * seeds_[2] >> 32)};
  }

  // The term's place in entries(). A new one gets Value(). Requires reserve().
  [[gnu::always_inline]] std::uint32_t find_or_add(const Key& key, std::string_view term) {
    for (std::size_t place = key.hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.entries_to_here == 0) return add(slot, key, term);
      if (slot.hash != key.hash) continue;
      const Entry& entry = entries_[slot.entries_to_here - 1];
      if (entry.words[0] == key.words[0] && entry.words[1] == key.words[1] &&
          (key.words[1] != kLong || text_of(entry) == term))
        return slot.entries_to_here - 1;
    }
  }

  // Makes room for that many more terms.
  void reserve(std::size_t more) {
    while (2 * (entries_.size() + more) > slots_.size()) grow();
  }

  // A large table is mostly out of the cache. Call these in turn, some terms ahead of find_or_add().
  void prefetch_slot(const Key& key) const { __builtin_prefetch(&slots_[key.hash & (slots_.size() - 1)]); }
  void prefetch_entry(const Key& key) const {
    const std::uint32_t number = slots_[key.hash & (slots_.size() - 1)].entries_to_here;
    __builtin_prefetch(entries_.data() + number - (number != 0 ? 1 : 0));
  }

  // In the order in which they were added.
  std::span<Entry> entries() { return entries_; }
  std::span<const Entry> entries() const { return entries_; }

  // It is padded, and lasts until the next term is added.
  std::string_view text_of(const Entry& entry) const {
    return {entry.words[1] == kLong ? &long_texts_[entry.start]
                                    : reinterpret_cast<const char*>(entry.words.data()),
            entry.size};
  }

  std::size_t size_of_long_terms() const { return long_texts_.size(); }

  void clear() {
    if (!entries_.empty()) std::memset(static_cast<void*>(slots_.data()), 0, slots_.size() * sizeof(Slot));
    entries_.clear();
    long_texts_.clear();
  }

 private:
  static_assert(sizeof(Words) == kTermPadding);
  static constexpr std::uint64_t kLong = ~std::uint64_t{0};

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entries_to_here = 0;  // Zero marks a free slot.
  };

  // What turns sixteen bytes into the key of a term of some size.
  struct Shape {
    Words kept;
    std::uint64_t size;
  };

  static constexpr std::array<Shape, sizeof(Words)> kShapes = [] {
    constexpr bool kIsLittle = std::endian::native == std::endian::little;
    std::array<Shape, sizeof(Words)> shapes{};
    for (std::size_t size = 0; size < shapes.size(); ++size) {
      for (std::size_t byte = 0; byte < size; ++byte)
        shapes[size].kept[byte / 8] |= std::uint64_t{0xff} << 8 * (kIsLittle ? byte % 8 : 7 - byte % 8);
      shapes[size].size = std::uint64_t{size} << (kIsLittle ? 56 : 0);
    }
    return shapes;
  }();

  std::uint32_t add(Slot& slot, const Key& key, std::string_view term) {
    entries_.push_back({key.words, static_cast<std::uint32_t>(term.size()),
                        static_cast<std::uint32_t>(long_texts_.size()), Value()});
    if (key.words[1] == kLong) long_texts_ += term;
    slot = {key.hash, static_cast<std::uint32_t>(entries_.size())};
    return slot.entries_to_here - 1;
  }

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot slot : slots_) {
      if (slot.entries_to_here == 0) continue;
      std::size_t place = slot.hash;
      while (larger[place & (larger.size() - 1)].entries_to_here != 0) ++place;
      larger[place & (larger.size() - 1)] = slot;
    }
    slots_ = std::move(larger);
  }

  std::array<std::uint64_t, 3> seeds_{};  // Senders must not be able to choose words that collide.
  std::vector<Slot> slots_;
  std::vector<Entry> entries_;
  std::string long_texts_;
};

}  // namespace ratchetlog::indexing
