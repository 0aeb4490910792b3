// Counts the records that have each term, for one block at a time. Its table stays within the processor's
// cache, and a part's far larger one then sees each term only once a block.
#pragma once

#include "verifier/index/stored_terms.hpp"
#include "verifier/index/term_table.hpp"

namespace ratchetlog::indexing {

class BlockTerms {
 public:
  struct Counted {
    std::string_view term;  // As it is stored, but a number lacks its mark. Padded, as a TermTable needs.
    std::uint32_t records;
  };

  void add(const Record& record);

  // A hashed term comes once for each word that has that hash. Valid until the next call of any kind.
  std::span<const Counted> counted();

  void clear();

  std::size_t size() const { return table_.entries().size(); }
  std::size_t size_of_long_terms() const { return table_.size_of_long_terms(); }

 private:
  struct Count {
    std::uint32_t last_record = 0;  // That had the term, counted from 1.
    std::uint32_t records = 0;
    Hashing hashing = kNotHashed;
  };

  // A term that most records share with the one before.
  struct RecentTerm {
    std::optional<std::int64_t> value;
    std::uint32_t place = 0;
  };

  Hashing count(std::string_view padded_term);
  template <typename MakeTerm>
  void count_recent(RecentTerm& recent, std::int64_t value, const MakeTerm& make_term);

  TermReader reader_;
  TermTable<Count> table_{1 << 15};
  std::uint32_t records_ = 0;
  RecentTerm transport_;
  RecentTerm received_;
  RecentTerm event_;
  std::vector<Counted> counted_;
  std::string hashed_terms_;
};

}  // namespace ratchetlog::indexing
