// A search as an index sees it: lookups of terms, which bound how many records of each block can match.
#pragma once

#include "schema/filter/filter.hpp"
#include "verifier/index/part.hpp"

namespace ratchetlog::indexing {

// All of it must hold.
struct Wanted {
  FilterOptions filter;
  RowSpan event_times;
  bool has_further_condition = false;

  // If given, blocks with such a host or app are read too, for the sake of a hint to the user.
  std::function<bool(std::string_view wanted, std::string_view name)> is_near_name;
};

struct MatchBounds {
  std::int64_t at_least = 0;
  std::int64_t at_most = 0;
};

class Query {
 public:
  // Throws Error for a bad filter.
  explicit Query(const Wanted& wanted);

  // For each block of the part. Throws Error if a page that it needs is damaged.
  std::vector<MatchBounds> bounds_in(const Part& part) const;

 private:
  // What it means for a record to have a term. No record may have two that give kMatches in one lookup.
  enum class Meaning { kNothing, kMayMatch, kMatches };

  struct Lookup {
    TermRange range;
    std::function<Meaning(std::string_view term)> meaning_of;
  };
  using AllOf = std::vector<Lookup>;
  using AnyOf = std::vector<AllOf>;

  static Lookup for_term(std::string_view term, Meaning meaning);
  static Lookup for_piece_of_word(const std::string& piece);
  static std::vector<MatchBounds> look_up(const Lookup& lookup, const Part& part);

  void require(Lookup lookup) { conditions_.push_back(AnyOf{AllOf{std::move(lookup)}}); }
  void require_name(std::string_view prefix, const std::vector<std::string>& names,
                    std::function<bool(std::string_view)> is_wanted, const Wanted& wanted);
  void require_by_filter(std::string_view prefix, FilterOptions options);
  void require_event_times(RowSpan times);
  void require_pieces_of(const std::string& pattern);

  std::vector<AnyOf> conditions_;
  bool says_all_ = false;  // Whatever meets the conditions is wanted.
};

}  // namespace ratchetlog::indexing
