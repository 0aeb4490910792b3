#include "verifier/serve/view.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "schema/base/calendar.hpp"
#include "schema/base/typed_time.hpp"
#include "verifier/report/data/time_span.hpp"

namespace ratchetlog::serve {
namespace {

// Each is an option's name, and its value unless it is a flag.
using FilterWords = std::vector<std::vector<std::string>>;

FilterWords filters_in(const Json& question) { return question.value("filters", FilterWords()); }

Selection selection_from(const Options& options, const FilterWords& filters) {
  std::vector<std::string> words;
  for (const auto& filter : filters) words.insert(words.end(), filter.begin(), filter.end());
  return selection_of(options.parse_filters(words));
}

LogSetOptions with_break_in(LogSetOptions options, const Json& question) {
  options.check.compromised_at.clear();
  if (std::string time = question.value("breakIn", ""); !time.empty())
    options.check.compromised_at.push_back(std::move(time));
  return options;
}

class TimeReader {
 public:
  // Replaces the text with the exact time.
  Micros spell_out(std::string_view option, std::string& text) {
    try {
      const TypedTime time = parse_typed_time(text, now_);
      if (!time.assumed_zone.empty() || time.assumes_year) {
        notes.push_back(fmt::format(
            "'{}' was read{} as {}.", text,
            time.assumed_zone.empty() ? "" : fmt::format(" in the local zone ({}),", time.assumed_zone),
            format_for_people(time.instant)));
      }
      text = format_instant(time.instant);
      return kDrawableTimes.nearest(time.instant);
    } catch (const Error& error) {
      throw Error("{}: {}", option, error.what());
    }
  }

  std::vector<std::string> notes;

 private:
  Micros now_ = Clock().wall();
};

std::string option_text(const std::string& name, const std::string& value) {
  return name + (value.starts_with('-') ? "=" : " ") + shell_word(value);
}

std::vector<std::string> stores_of(const Options& options, const LogSet& logs, const std::string& only_log) {
  const auto log = std::ranges::find(logs.members(), only_log, &LogSet::Log::name);
  if (only_log.empty() || log == logs.members().end()) return options.logs.check.stores;
  return {log->request.stores.begin(), log->request.stores.end()};
}

std::string show_command(const Options& options, const std::vector<std::string>& stores,
                         const FilterWords& filters) {
  std::vector<std::string> pieces{"ratchetlog show"};
  for (const std::string& store : stores)
    pieces.push_back(shell_word(store.starts_with('-') ? "./" + store : store));
  for (const GivenOption& option : options.given) {
    if (option.name == "--port" || option.name == "--compromised-at") continue;
    pieces.push_back(option.kind == GivenOption::Kind::kFlag ? option.name
                                                             : option_text(option.name, option.value));
  }
  for (const auto& filter : filters)
    pieces.push_back(filter.size() == 2 ? option_text(filter[0], filter[1]) : shell_word(filter.at(0)));
  return fmt::format("{}", fmt::join(pieces, " "));
}

// The page knows the logs by their places, and takes a verdict on each to be one on all.
void require_same_logs(const LogSet& at_start, const LogSet& now) {
  const auto require_all_in = [](const LogSet& some, const LogSet& others, std::string_view change) {
    for (const LogSet::Log& log : some.members()) {
      const auto is_same = [&](const LogSet::Log& other) {
        return other.request.keys.front()->log() == log.request.keys.front()->log();
      };
      if (std::ranges::none_of(others.members(), is_same))
        throw Error("The log '{}' has {} since the viewer started. Run 'ratchetlog serve' again.", log.name,
                    change);
    }
  };
  require_all_in(at_start, now, "lost its stores or its key");
  require_all_in(now, at_start, "appeared");
}

}  // namespace

View::View(const Options& options, const LogSet& at_start, const Json& question)
    : question(question),
      logs(with_break_in(options.logs, question)),
      selection(selection_from(options, filters_in(question))) {
  require_same_logs(at_start, logs);
  if (const std::string log = question.value("log", ""); !log.empty())
    selection.seqs_by_log = records(index_of(log), {}).seqs_by_log;
}

std::size_t View::index_of(const std::string& log) const {
  const auto found = std::ranges::find(logs.members(), log, &LogSet::Log::name);
  if (found == logs.members().end()) throw Error("no log is called '{}'", log);
  return static_cast<std::size_t>(found - logs.members().begin());
}

void View::narrow(Selection& narrowed, std::size_t log, RowSpan seqs) const {
  narrowed.seqs_by_log.resize(logs.members().size(), RowSpan());
  if (narrowed.seqs_by_log.at(log)) narrowed.seqs_by_log[log] = seqs;
}

Selection View::records(std::size_t log, RowSpan seqs) const {
  Selection only{.time = selection.time};
  only.seqs_by_log.resize(logs.members().size());
  only.seqs_by_log.at(log) = seqs;
  return only;
}

std::int64_t seq_from(const Json& text) {
  const auto& digits = text.get_ref<const std::string&>();
  std::int64_t seq = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), seq);
  if (failure != std::errc() || end != digits.data() + digits.size())
    throw Error("'{}' is not a record's number", digits);
  return seq;
}

Json settle_view(const Options& options, const LogSet& logs, const Json& question) {
  Json view = {{"since", nullptr}, {"until", nullptr}, {"breakInTime", nullptr}};
  TimeReader reader;
  FilterWords filters = filters_in(question);
  for (auto& filter : filters) {
    if (filter.size() == 2 && (filter[0] == "--since" || filter[0] == "--until"))
      view[filter[0].substr(2)] = reader.spell_out(filter[0], filter[1]);
  }
  selection_from(options, filters);
  view["filters"] = filters;

  std::string break_in = question.value("breakIn", "");
  if (!break_in.empty()) {
    view["breakInTime"] = reader.spell_out("The break-in", break_in);
    filters.push_back({"--compromised-at", break_in});
  }
  if (!question.value("isOldestFirst", false))
    filters.push_back({question.value("follows", false) ? "--follow" : "--reverse"});
  view["breakIn"] = break_in;
  view["command"] = show_command(options, stores_of(options, logs, question.value("log", "")), filters);
  view["notes"] = reader.notes;
  return view;
}

}  // namespace ratchetlog::serve
