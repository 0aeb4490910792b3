#include "verifier/index/query.hpp"

#include "schema/base/unicode.hpp"
#include "schema/filter/pattern.hpp"
#include "schema/filter/words.hpp"
#include "verifier/index/pattern_words.hpp"
#include "verifier/index/stored_terms.hpp"

namespace ratchetlog::indexing {
namespace {

// A piece of a word is looked for in every term, which pays only if it is likely to be rare.
constexpr std::size_t kShortestPiece = 4;
constexpr std::size_t kMostPiecesScanned = 2;

std::vector<MatchBounds> all_records_of(const Part& part) {
  std::vector<MatchBounds> bounds;
  bounds.reserve(part.header().blocks.size());
  for (const Block& block : part.header().blocks) bounds.push_back({block.records(), block.records()});
  return bounds;
}

bool rules_all_out(const std::vector<MatchBounds>& bounds) {
  return std::ranges::all_of(bounds, [](const MatchBounds& each) { return each.at_most == 0; });
}

void intersect(std::vector<MatchBounds>& bounds, const std::vector<MatchBounds>& other, const Part& part) {
  for (std::size_t place = 0; place < bounds.size(); ++place) {
    const std::int64_t not_in_other = part.header().blocks[place].records() - other[place].at_least;
    bounds[place] = {std::max<std::int64_t>(bounds[place].at_least - not_in_other, 0),
                     std::min(bounds[place].at_most, other[place].at_most)};
  }
}

void unite(std::vector<MatchBounds>& bounds, const std::vector<MatchBounds>& other) {
  for (std::size_t place = 0; place < bounds.size(); ++place) {
    bounds[place] = {std::max(bounds[place].at_least, other[place].at_least),
                     bounds[place].at_most + other[place].at_most};
  }
}

}  // namespace

// Conditions that are taken out of `rest` are expressed in full. For the others, the filter names some terms.
Query::Query(const Wanted& wanted) {
  FilterOptions rest = wanted.filter;
  std::erase_if(rest.words, [this](const std::string& word) {
    const bool is_one_token = tokens_of(word) == std::vector{folded(word)};
    if (is_one_token) require(for_term(folded(word), Meaning::kMatches));
    return is_one_token;
  });
  const Filter names({.hosts = std::exchange(rest.hosts, {}),
                      .apps = std::exchange(rest.apps, {}),
                      .excluded_hosts = std::exchange(rest.excluded_hosts, {}),
                      .excluded_apps = std::exchange(rest.excluded_apps, {})});
  const Filter others(rest);
  for (const RequiredTerms::AnyOf& choices : others.required_terms().conditions) {
    AnyOf& condition = conditions_.emplace_back();
    for (const RequiredTerms::AllOf& terms : choices) {
      AllOf& lookups = condition.emplace_back();
      for (const std::string& term : terms) lookups.push_back(for_term(term, Meaning::kMayMatch));
    }
  }

  const FilterOptions& named = names.options();
  if (!named.hosts.empty() || !named.excluded_hosts.empty())
    require_name(
        kHostTermPrefix, named.hosts, [names](std::string_view host) { return names.wants_host(host); },
        wanted);
  if (!named.apps.empty() || !named.excluded_apps.empty())
    require_name(
        kAppTermPrefix, named.apps, [names](std::string_view app) { return names.wants_app(app); }, wanted);
  if (rest.priority) require_by_filter(kPriorityTermPrefix, {.priority = std::exchange(rest.priority, {})});
  if (!rest.transports.empty())
    require_by_filter(kTransportTermPrefix, {.transports = std::exchange(rest.transports, {})});
  if (wanted.event_times != RowSpan()) require_event_times(wanted.event_times);
  if (rest.pattern) require_pieces_of(*rest.pattern);
  says_all_ = !wanted.has_further_condition && rest == FilterOptions{.case_sensitive = rest.case_sensitive};
}

Query::Lookup Query::for_term(std::string_view term, Meaning meaning) {
  const std::string stored = stored_form_of(term);
  if (is_hashed(stored)) meaning = Meaning::kMayMatch;
  return {TermRange::only(stored), [meaning](std::string_view) { return meaning; }};
}

Query::Lookup Query::for_piece_of_word(const std::string& piece) {
  const TermRange numbers = TermRange::starting_with({kNumberMark});
  const auto meaning_of = [piece, may_be_hex = may_be_within_hex(piece)](std::string_view term) {
    const bool may_hold_it = term.size() > 1 && term[1] == ':'
                                 ? term == kLongTermPrefix || (may_be_hex && term == kHexTermPrefix)
                                 : term.find(piece) != std::string_view::npos;
    return may_hold_it ? Meaning::kMayMatch : Meaning::kNothing;
  };
  return {{is_number(piece) ? numbers.first : numbers.end, TermRange::all().end}, meaning_of};
}

void Query::require_name(std::string_view prefix, const std::vector<std::string>& names,
                         std::function<bool(std::string_view)> is_wanted, const Wanted& wanted) {
  Lookup lookup{.meaning_of = [prefix, names, is_wanted = std::move(is_wanted),
                               is_near = wanted.is_near_name](std::string_view term) {
    const std::string_view name = term.substr(prefix.size());
    if (is_wanted(name)) return Meaning::kMatches;
    const auto is_near_it = [&](const std::string& each) { return is_near(each, name); };
    return is_near && std::ranges::any_of(names, is_near_it) ? Meaning::kMayMatch : Meaning::kNothing;
  }};
  const bool is_one_name = names.size() == 1 && !has_wildcards(names.front()) && !wanted.is_near_name;
  lookup.range = is_one_name ? TermRange::only(std::string(prefix) + names.front())
                             : TermRange::starting_with(std::string(prefix));
  require(std::move(lookup));
}

void Query::require_by_filter(std::string_view prefix, FilterOptions options) {
  require({TermRange::starting_with(std::string(prefix)),
           [filter = Filter(std::move(options))](std::string_view term) {
             return filter.would_match(record_of_term(term)) ? Meaning::kMatches : Meaning::kNothing;
           }});
}

// Terms name whole seconds, so those at the two ends may lie only partly inside.
void Query::require_event_times(RowSpan times) {
  const TermRange seconds{time_term(kEventTermPrefix, times.first),
                          TermRange::only(time_term(kEventTermPrefix, times.last)).end};
  require({seconds, [times, last = time_term(kEventTermPrefix, times.last)](std::string_view term) {
             return time_of_term(term) >= times.first && term != last ? Meaning::kMatches
                                                                      : Meaning::kMayMatch;
           }});
}

void Query::require_pieces_of(const std::string& pattern) {
  AnyOf alternatives;
  for (std::vector<WordPiece>& pieces : pieces_needed_by(pattern)) {
    std::ranges::stable_sort(pieces, std::greater(), [](const WordPiece& each) {
      return std::pair(each.is_whole, each.text.size());
    });
    AllOf& lookups = alternatives.emplace_back();
    std::size_t scanned = 0;
    for (const WordPiece& piece : pieces) {
      if (piece.is_whole) {
        lookups.push_back(for_term(piece.text, Meaning::kMayMatch));
      } else if (piece.text.size() >= kShortestPiece && scanned++ < kMostPiecesScanned) {
        lookups.push_back(for_piece_of_word(piece.text));
      }
    }
    if (lookups.empty()) return;
  }
  conditions_.push_back(std::move(alternatives));
}

std::vector<MatchBounds> Query::look_up(const Lookup& lookup, const Part& part) {
  std::vector<MatchBounds> bounds(part.header().blocks.size());
  part.for_each_term(lookup.range, [&](std::string_view term, std::span<const Posting> postings) {
    const Meaning meaning = lookup.meaning_of(term);
    if (meaning == Meaning::kNothing) return;
    for (const Posting posting : postings) {
      bounds[posting.block].at_most += posting.records;
      if (meaning == Meaning::kMatches) bounds[posting.block].at_least += posting.records;
    }
  });
  return bounds;
}

std::vector<MatchBounds> Query::bounds_in(const Part& part) const {
  std::vector<MatchBounds> bounds = all_records_of(part);
  for (const AnyOf& condition : conditions_) {
    if (rules_all_out(bounds)) break;
    std::vector<MatchBounds> of_any(bounds.size());
    for (const AllOf& lookups : condition) {
      std::vector<MatchBounds> of_all = all_records_of(part);
      for (const Lookup& lookup : lookups) {
        if (!rules_all_out(of_all)) intersect(of_all, look_up(lookup, part), part);
      }
      unite(of_any, of_all);
    }
    intersect(bounds, of_any, part);
  }
  if (!says_all_) {
    for (MatchBounds& each : bounds) each.at_least = 0;
  }
  return bounds;
}

}  // namespace ratchetlog::indexing
