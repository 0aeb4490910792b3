#include "schema/filter/filter.hpp"

#include <algorithm>

#include "schema/base/error.hpp"
#include "schema/filter/conditions.hpp"
#include "schema/filter/pattern.hpp"
#include "schema/filter/words.hpp"

namespace ratchetlog {
namespace {

void require_transport(const std::string& name) {
  std::string known;
  for (int each = 0; each <= static_cast<int>(Transport::kSelf); ++each) {
    if (name_of(static_cast<Transport>(each)) == name) return;
    known += fmt::format(" {}", name_of(static_cast<Transport>(each)));
  }
  throw Error("'{}' is not one of:{}", name, known);
}

bool fits_any(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const std::string& each) { return fits_wildcards(each, name); });
}

bool is_wanted(const std::vector<std::string>& wanted, std::string_view name) {
  return wanted.empty() || fits_any(wanted, name);
}

// Adds the condition that the terms of one of the values are there, unless some value has none.
template <typename Value, typename TermsOf>
void require_any(RequiredTerms& required, const std::vector<Value>& values, TermsOf terms_of) {
  RequiredTerms::AnyOf choices;
  for (const Value& value : values) {
    if (choices.emplace_back(terms_of(value)).empty()) return;
  }
  if (!choices.empty()) required.conditions.push_back(std::move(choices));
}

}  // namespace

struct Filter::Parsed {
  std::optional<SeverityRange> severities;
  std::optional<Pattern> pattern;
  std::vector<Pattern> excludes;
  std::vector<Word> words;
  std::vector<Word> any_words;
  std::vector<FieldCondition> fields;
  std::vector<PeerCondition> peers;
};

Filter::Filter(FilterOptions options) : options_(std::move(options)) {
  const auto compile = [&](const std::string& source) {
    return Pattern(source, options_.case_sensitive ? Pattern::Case::kSensitive : Pattern::smart_case(source));
  };
  auto parsed = std::make_shared<Parsed>();
  std::string_view option = "--transport";
  try {
    std::ranges::for_each(options_.transports, require_transport);
    option = "--priority";
    if (options_.priority) parsed->severities.emplace(*options_.priority);
    option = "--grep";
    if (options_.pattern) parsed->pattern = compile(*options_.pattern);
    option = "--exclude";
    for (const std::string& source : options_.excludes) {
      if (source.empty()) throw Error("an empty pattern would exclude everything");
      parsed->excludes.push_back(compile(source));
    }
    option = "--word";
    for (const std::string& word : options_.words) parsed->words.emplace_back(word);
    option = "--any-word";
    for (const std::string& word : options_.any_words) parsed->any_words.emplace_back(word);
    option = "--field";
    parsed->fields = FieldCondition::parse(options_.fields);
    option = "--peer";
    for (const std::string& peer : options_.peers) parsed->peers.emplace_back(peer);
  } catch (const Error& error) {
    throw Error("{}: {}", option, error.what());
  }
  parsed_ = std::move(parsed);
}

bool Filter::matches_all() const {
  return options_ == FilterOptions{.case_sensitive = options_.case_sensitive};
}

bool Filter::matches(const Record& record) {
  const Answer answer = judge(record);
  if (answer == Answer::kUndecided) ++undecided_;
  return answer != Answer::kNo;
}

bool Filter::wants_host(std::string_view host) const {
  return is_wanted(options_.hosts, host) && !fits_any(options_.excluded_hosts, host);
}

bool Filter::wants_app(std::string_view app) const {
  return is_wanted(options_.apps, app) && !fits_any(options_.excluded_apps, app);
}

// The cheaper tests come first.
Filter::Answer Filter::judge(const Record& record) const {
  const Parsed& parsed = *parsed_;
  const auto holds = [&](const auto& condition) { return condition.holds_for(record); };
  const auto is_there = [&](const Word& word) { return word.is_in(record); };
  // A redacted record is blank, and its transport only a default.
  const bool is_blank = record.raw.empty() && record.peer.empty();
  if (!wants_host(record.text(record.host)) || !wants_app(record.text(record.app)) ||
      (!options_.transports.empty() &&
       (is_blank || !fits_any(options_.transports, name_of(record.transport)))) ||
      (parsed.severities && !parsed.severities->contains(record)) ||
      (!parsed.peers.empty() && std::ranges::none_of(parsed.peers, holds))) {
    return Answer::kNo;
  }

  const std::string_view message = record.text(record.message);
  bool gave_up = false;
  const auto gives = [&](const Pattern& pattern, Pattern::Result unwanted) {
    const Pattern::Result result = pattern.search(message);
    gave_up = gave_up || result == Pattern::Result::kGaveUp;
    return result == unwanted;
  };
  if ((parsed.pattern && gives(*parsed.pattern, Pattern::Result::kNoMatch)) ||
      std::ranges::any_of(parsed.excludes,
                          [&](const Pattern& each) { return gives(each, Pattern::Result::kMatch); }) ||
      !std::ranges::all_of(parsed.words, is_there) ||
      (!parsed.any_words.empty() && std::ranges::none_of(parsed.any_words, is_there)) ||
      !std::ranges::all_of(parsed.fields, holds)) {
    return Answer::kNo;
  }
  return gave_up ? Answer::kUndecided : Answer::kYes;
}

RequiredTerms Filter::required_terms() const {
  using AllOf = RequiredTerms::AllOf;
  const auto whole_name = [](std::string_view prefix) {
    return [prefix](const std::string& name) {
      return has_wildcards(name) ? AllOf() : AllOf{std::string(prefix) + name};
    };
  };
  RequiredTerms required;
  for (const Word& word : parsed_->words)
    require_any(required, std::vector{word}, std::mem_fn(&Word::tokens));
  require_any(required, parsed_->any_words, std::mem_fn(&Word::tokens));
  for (const FieldCondition& field : parsed_->fields) {
    if (field.is_negated) continue;
    require_any(required, field.values,
                [](const std::string& value) { return has_wildcards(value) ? AllOf() : tokens_of(value); });
  }
  require_any(required, options_.hosts, whole_name(kHostTermPrefix));
  require_any(required, options_.apps, whole_name(kAppTermPrefix));
  require_any(required, parsed_->peers, [](const PeerCondition& peer) {
    return peer.only_address().empty() ? AllOf() : AllOf{std::string(kPeerTermPrefix) + peer.only_address()};
  });
  return required;
}

}  // namespace ratchetlog
