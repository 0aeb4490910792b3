#include "verifier/query/hints.hpp"

#include <algorithm>
#include <array>

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/unicode.hpp"
#include "schema/filter/conditions.hpp"
#include "schema/filter/fields.hpp"
#include "verifier/query/search.hpp"

namespace ratchetlog {
namespace {

constexpr std::int64_t kRecordsAtEachEnd = 8192;
constexpr std::size_t kMostHints = 4;
constexpr std::size_t kLongestQuote = 80;

std::string quote_for_hint(std::string_view text) {
  return "'" + printable(text.substr(0, kLongestQuote)) + "'";
}

char lower_ascii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }

// One holds the other, or they differ in at most two characters side by side.
bool resembles(std::string_view wanted, std::string_view name) {
  const std::string one = folded(wanted);
  const std::string other = folded(name);
  if (std::min(one.size(), other.size()) < 3) return !one.empty() && one == other;
  if (one.find(other) != std::string::npos || other.find(one) != std::string::npos) return true;
  const auto start = std::ranges::mismatch(one, other).in1 - one.begin();
  const auto end = std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return start + end + (one.size() > 4 ? 2 : 1) >= std::max(std::ssize(one), std::ssize(other));
}

template <typename Member>
FilterOptions without(FilterOptions options, Member FilterOptions::*option) {
  options.*option = {};
  return options;
}

// Looks at the records that pass all but one option, for what is nearly what that option asks for.
class NearMisses {
 public:
  explicit NearMisses(const FilterOptions& options) : options_(options) {
    add("--host", &FilterOptions::hosts, &NearMisses::about_host);
    add("--app", &FilterOptions::apps, &NearMisses::about_app);
    add("--priority", &FilterOptions::priority, &NearMisses::about_priority);
    add("--grep", &FilterOptions::pattern, &NearMisses::about_pattern);
    add("--word", &FilterOptions::words, &NearMisses::about_words);
    add("--field", &FilterOptions::fields, &NearMisses::about_fields);
    add("--peer", &FilterOptions::peers, &NearMisses::about_peer);
    add("--any-word", &FilterOptions::any_words, nullptr);
    add("--transport", &FilterOptions::transports, nullptr);
    add("--exclude", &FilterOptions::excludes, nullptr);
    if (options.pattern) any_case_.emplace(*options.pattern, Pattern::Case::kIgnored);
  }

  void consider(const Record& record) {
    if (record.transport == Transport::kSelf) return;
    for (Option& option : options_in_use_) {
      if (!option.hint.empty() || !option.others.would_match(record)) continue;
      option.is_sole_obstacle = true;
      if (option.explain != nullptr) option.hint = (this->*option.explain)(record);
    }
  }

  void add_to(std::vector<std::string>& hints) const {
    for (const Option& option : options_in_use_) {
      if (!option.hint.empty()) hints.push_back(option.hint);
    }
    if (!hints.empty() || options_in_use_.size() < 2) return;
    for (const Option& option : options_in_use_) {
      if (option.is_sole_obstacle)
        hints.push_back(fmt::format("Some entries match all but {}.", option.name));
    }
  }

 private:
  using Explainer = std::string (NearMisses::*)(const Record&) const;

  struct Option {
    std::string_view name;
    Filter others;
    Explainer explain;
    bool is_sole_obstacle = false;
    std::string hint;
  };

  template <typename Member>
  void add(std::string_view name, Member FilterOptions::*option, Explainer explain) {
    if (options_.*option != Member{})
      options_in_use_.push_back({name, Filter(without(options_, option)), explain});
  }

  static std::string about_name(std::string_view noun, const std::vector<std::string>& wanted,
                                std::string_view name) {
    const auto is_near = [&](const std::string& each) {
      return resembles(each, name) || fits_wildcards(folded(each), folded(name));
    };
    return std::ranges::any_of(wanted, is_near)
               ? fmt::format("Some entries have the {} {}.", noun, quote_for_hint(name))
               : "";
  }

  std::string about_host(const Record& record) const {
    const std::string_view address = peer_address_of(record);
    if (std::ranges::count(options_.hosts, address) > 0) {
      return fmt::format("--host goes by the name in a message. For the sender's address, use --peer {}.",
                         address);
    }
    return about_name("host", options_.hosts, record.text(record.host));
  }

  std::string about_app(const Record& record) const {
    return about_name("app", options_.apps, record.text(record.app));
  }

  std::string about_priority(const Record& record) const {
    return record.priority ? ""
                           : "Some entries have no severity, as is usual for lines from files, and "
                             "--priority leaves those out.";
  }

  std::string about_pattern(const Record& record) const {
    const auto is_in = [&](std::string_view text) {
      return any_case_->search(text) == Pattern::Result::kMatch;
    };
    if (is_in(record.text(record.message))) {
      return "--grep would match in another letter case. A pattern without capitals ignores case.";
    }
    if (record.text(record.message).find(*options_.pattern) != std::string_view::npos) {
      return "Some messages hold that very text, but --grep reads it as a pattern. Use --word, or put \\Q "
             "before it.";
    }
    bool is_elsewhere = false;
    for_each_searchable_text(record,
                             [&](std::string_view text) { is_elsewhere = is_elsewhere || is_in(text); });
    return is_elsewhere ? "--grep reads only the message, and would match in a header or a field. Use "
                          "--word, --field, --host or --app."
                        : "";
  }

  std::string about_words(const Record& record) const {
    const std::string text = folded(record.raw);
    const auto is_part = [&](const std::string& word) {
      return text.find(folded(word)) != std::string::npos;
    };
    return std::ranges::all_of(options_.words, is_part)
               ? "Some entries hold that text, but not as a whole word. Use --grep for a part of one."
               : "";
  }

  std::string about_fields(const Record& record) const {
    std::string hint;
    for (const FieldCondition& wanted : fields_) {
      if (wanted.is_negated || wanted.holds_for(record)) continue;
      for_each_field(record, [&](const RecordField& field) {
        const bool has_name = field.is_called(wanted.name) || folded(field.name) == folded(wanted.name);
        const auto is_near = [&](const std::string& value) {
          return has_name ? resembles(value, field.value) : value == field.value;
        };
        if (!hint.empty() || std::ranges::none_of(wanted.values, is_near)) return;
        hint = fmt::format("Some entries have the field {}.",
                           quote_for_hint(fmt::format("{}={}", field.name, field.value)));
      });
    }
    return hint;
  }

  std::string about_peer(const Record& record) const {
    const auto is_named = [&](const std::string& peer) {
      return record.raw.find(peer) != std::string_view::npos;
    };
    return std::ranges::any_of(options_.peers, is_named)
               ? "--peer goes by where a message came from. For an address that messages mention, use --word."
               : "";
  }

  const FilterOptions& options_;
  std::vector<FieldCondition> fields_ = FieldCondition::parse(options_.fields);
  std::optional<Pattern> any_case_;
  std::vector<Option> options_in_use_;
};

// Looks at the records that pass the filter, but not the window of time.
class TimeMisses {
 public:
  explicit TimeMisses(const Selection& selection)
      : time_(selection.time),
        window_(time_ == TimeKind::kEvent ? selection.event_times : selection.scope.times),
        filter_(selection.filter) {}

  bool is_needed() const { return window_ != RowSpan(); }

  void consider(const Record& record) {
    if (record.transport == Transport::kSelf || !filter_.would_match(record)) return;
    const Micros own = time_of(record, time_);
    fits_other_time_ =
        fits_other_time_ ||
        window_.contains(time_of(record, time_ == TimeKind::kEvent ? TimeKind::kReceived : TimeKind::kEvent));
    has_imported_ = has_imported_ || (record.transport == Transport::kFile && record.event_time);
    if (own < window_.first) before_ = std::max(before_.value_or(own), own);
    if (own > window_.last) after_ = std::min(after_.value_or(own), own);
  }

  void add_to(std::vector<std::string>& hints) const {
    if (window_.first == window_.last) {
      hints.emplace_back(
          "--since and --until are the same instant. A date means the start of that day, so for a whole day "
          "give the next one to --until.");
    }
    if (time_ == TimeKind::kReceived && (fits_other_time_ || has_imported_)) {
      hints.push_back(
          fmt::format("--since and --until go by the time of receipt, or of import. {}: use --time event.",
                      fits_other_time_ ? "By their senders' times some entries are in that window"
                                       : "Imported lines have their own times too"));
    } else if (fits_other_time_) {
      hints.emplace_back("By the time of receipt some entries are in that window: leave out --time event.");
    } else if (before_ || after_) {
      hints.push_back(fmt::format("Some entries match outside that window, such as at {}.",
                                  format_for_people(before_ ? *before_ : *after_)));
    }
  }

 private:
  TimeKind time_;
  RowSpan window_;
  Filter filter_;
  bool fits_other_time_ = false;
  bool has_imported_ = false;
  std::optional<Micros> before_;
  std::optional<Micros> after_;
};

// What it finds wrong with the logs is dropped: the verdict is about the part that was searched.
void sample_ends(const LogSet& logs, const Scope& scope, const std::function<void(const Record&)>& consider) {
  // With an index, the sample would cost far more than the search did.
  if (logs.options().index) return;
  const SearchControl control{.checks_structure = false};
  std::int64_t seen = 0;
  Search oldest(logs, {.scope = scope}, control);
  oldest.oldest_first([&](const FoundEntry& entry) {
    consider(entry.record);
    if (++seen == kRecordsAtEachEnd) oldest.cancel();
  });
  if (!oldest.is_cancelled()) return;
  Search(logs, {.scope = scope}, control).newest_first(kRecordsAtEachEnd, [&](const FoundEntry& entry) {
    consider(entry.record);
  });
}

}  // namespace

bool is_other_spelling(std::string_view wanted, std::string_view name) {
  const std::size_t shared = std::min(wanted.size(), name.size());
  if (shared == 0 ||
      !std::ranges::equal(wanted.substr(0, shared), name.substr(0, shared), {}, lower_ascii, lower_ascii))
    return false;
  if (wanted.size() > shared) return wanted[shared] == '.';
  return name.size() == shared || name[shared] == '.' || name[shared] == '-' || name[shared] == '/';
}

OtherSpellings::OtherSpellings(const FilterOptions& options)
    : options_(options),
      other_conditions_(without(without(options, &FilterOptions::hosts), &FilterOptions::apps)) {}

void OtherSpellings::consider(const Record& rejected) {
  struct Name {
    std::string_view noun;
    const std::vector<std::string>& wanted;
    std::string_view actual;
    bool fits = true;
  };
  std::array<Name, 2> names{{{"host", options_.hosts, rejected.text(rejected.host)},
                             {"app", options_.apps, rejected.text(rejected.app)}}};
  for (Name& name : names) {
    name.fits = name.wanted.empty() || std::ranges::any_of(name.wanted, [&](const std::string& each) {
                  return fits_wildcards(each, name.actual);
                });
    if (!name.fits && std::ranges::none_of(name.wanted, [&](const std::string& each) {
          return is_other_spelling(each, name.actual);
        }))
      return;
  }
  if ((names[0].fits && names[1].fits) || !other_conditions_.would_match(rejected)) return;
  const std::lock_guard lock(mutex_);
  for (const Name& name : names) {
    if (name.fits || hints_.size() >= kMostHints) continue;
    hints_.insert(
        fmt::format("Entries with the {0} {1} were left out: --{0} takes exact names, and patterns with *.",
                    name.noun, quote_for_hint(name.actual)));
  }
}

std::vector<std::string> OtherSpellings::hints() const {
  const std::lock_guard lock(mutex_);
  return {hints_.begin(), hints_.end()};
}

std::vector<std::string> hints_for_empty_result(const LogSet& logs, const Selection& selection) {
  std::vector<std::string> hints;
  if (!Filter(selection.filter).matches_all()) {
    NearMisses near(selection.filter);
    sample_ends(logs, selection.scope, [&](const Record& record) {
      if (selection.event_times.contains(time_of(record, TimeKind::kEvent))) near.consider(record);
    });
    near.add_to(hints);
  }
  if (TimeMisses times(selection); times.is_needed()) {
    sample_ends(logs, {.seqs = selection.scope.seqs}, [&](const Record& record) { times.consider(record); });
    times.add_to(hints);
  }
  return hints;
}

}  // namespace ratchetlog
