#include "verifier/query/show.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iterator>

#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "verifier/output/entries.hpp"
#include "verifier/output/pager.hpp"
#include "verifier/output/result.hpp"
#include "verifier/query/context.hpp"
#include "verifier/query/count_table.hpp"
#include "verifier/query/hints.hpp"
#include "verifier/query/search.hpp"

namespace ratchetlog {
namespace {

constexpr int kFollowPauseMillis = 100;
constexpr std::int64_t kLinesBeforeFollowing = 10;
constexpr std::size_t kMostBytesSorted = std::size_t{1} << 30;

volatile std::sig_atomic_t was_asked_to_stop = 0;

std::optional<std::int64_t> line_limit(const ShowOptions& options) {
  const bool has_start = options.selection.range.since || options.selection.range.seqs;
  if (!options.lines)
    return options.follow && !has_start ? std::optional(kLinesBeforeFollowing) : std::nullopt;
  const auto limit = parse_count(*options.lines);
  if (!limit && options.lines != "all") throw Error("--lines: '{}' is not a number or 'all'", *options.lines);
  return limit;
}

std::optional<ContextSize> context_size(const ShowOptions& options) {
  const auto read = [](std::string_view option, const std::optional<std::string>& text,
                       std::int64_t otherwise) {
    const auto count = text ? parse_count(*text) : otherwise;
    if (!count) throw Error("{}: '{}' is not a number", option, *text);
    return *count;
  };
  if (!options.before && !options.after && !options.context) return std::nullopt;
  const std::int64_t both = read("--context", options.context, 0);
  return ContextSize{read("--before-context", options.before, both),
                     read("--after-context", options.after, both), options.context_of_any_sender};
}

class Show {
 public:
  explicit Show(const ShowOptions& options) : options_(options) {
    for (const std::string& key : options.count_by) keys_.push_back(CountKey::parse(key, selection_));
    if (is_counting() && options.output == "raw") throw Error("--output raw: counts have no raw form");
  }

  int run() {
    Search search(logs_, selection_, control());
    bool is_cut_short = false;
    try {
      std::signal(SIGPIPE, SIG_IGN);
      const Pager pager(on_terminal_ && isatty(STDERR_FILENO) == 1 && !options_.no_pager && !options_.follow);
      is_counting() ? print_counts(search) : print_entries(search);
      output_.flush();
      if (options_.follow) follow(search);
    } catch (const ReaderLeft&) {
      is_cut_short = true;
    }
    if (!has_reported_) search.report_to(outcome_);
    if (!is_cut_short && !options_.follow) print_hints();
    fmt::print(stderr, "{}", outcome_.take_text(is_cut_short));
    return static_cast<int>(outcome_.verdict());
  }

 private:
  bool is_counting() const { return options_.count || !keys_.empty(); }
  bool reads_all() const { return is_counting() || options_.sort || (!limit_ && !options_.reverse); }

  // A bar must not get between lines of output.
  SearchControl control() {
    SearchControl control{.checks_structure = reads_all()};
    const bool prints_to_file = !on_terminal_ && std::filesystem::is_regular_file("/dev/stdout");
    if (prints_to_file || (!on_terminal_ && (is_counting() || options_.sort)) ||
        (is_counting() && options_.no_pager)) {
      control.begin_progress = logs_.members().front().request.begin_progress;
    }
    if (spellings_.is_needed())
      control.on_rejected = [this](const Record& record) { spellings_.consider(record); };
    return control;
  }

  void print_counts(Search& search) {
    const Counts counts = search.count(keys_);
    has_found_ = !counts.empty();
    for (std::size_t index = 0; index < keys_.size() && has_found_; ++index) {
      const auto lacks_it = [&](const auto& row) { return row.first[index].empty(); };
      if (keys_[index].kind != CountKey::Kind::kField || !std::ranges::all_of(counts, lacks_it)) continue;
      hints_.push_back(fmt::format(
          "No entry that matched has a value in a field '{}'. '--output verbose' shows their fields.",
          printable(keys_[index].name)));
    }
    print_count_table(output_, options_.output, keys_, counts, limit_, options_.reverse);
  }

  void print_entries(Search& search) {
    output_.text() += writer_.heading();
    if (!context_) return find(search, print_);
    ContextSearch context(logs_, *context_, outcome_);
    find(search, [&](const FoundEntry& match) { context.add_match(match); });
    search.report_to(outcome_);
    has_reported_ = true;
    context.read(selection_.time, options_.reverse, print_);
  }

  void find(Search& search, const FoundSink& sink) {
    if (options_.sort) return find_sorted(search, sink);
    if (options_.reverse) return search.newest_first(limit_, sink);
    if (!limit_) return search.oldest_first(sink);
    if (options_.follow) std::ranges::for_each(search.logs(), &LogSearch::mark_end);
    search.last(*limit_, sink);
  }

  void find_sorted(Search& search, const FoundSink& sink) {
    std::vector<KeptEntry> held;
    std::size_t bytes = 0;
    search.oldest_first([&](const FoundEntry& entry) {
      if ((bytes += held.emplace_back(entry).memory()) > kMostBytesSorted) {
        throw Error(
            "--sort: the matches take more than 1 GiB; narrow the search, or use 'ratchetlog sql' with ORDER "
            "BY");
      }
    });
    std::ranges::stable_sort(
        held, {}, [this](const KeptEntry& each) { return time_of(each.view().record, selection_.time); });
    if (limit_ && *limit_ < std::ssize(held)) held.erase(held.begin(), held.end() - *limit_);
    if (options_.reverse) std::ranges::reverse(held);
    for (const KeptEntry& each : held) sink(each.view());
  }

  // Until a signal comes or the reader leaves. Findings go to standard error as they turn up.
  void follow(Search& search) {
    SearchOutcome so_far(logs_);
    search.report_to(so_far);
    fmt::print(stderr, "{}", so_far.take_warnings());
    outcome_.take_as_told(so_far);
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { was_asked_to_stop = 1; });
    std::vector<std::size_t> told(logs_.members().size());
    for (bool can_go_on = true; can_go_on && was_asked_to_stop == 0;) {
      for (LogSearch& log : search.logs()) tell_new_findings(log, told[log.log_index()]);
      pollfd reader{STDOUT_FILENO, 0, 0};
      if (poll(&reader, 1, kFollowPauseMillis) > 0) return;
      can_go_on = false;
      for (LogSearch& log : search.logs()) can_go_on = log.read_news(print_) || can_go_on;
      output_.flush();
    }
  }

  void tell_new_findings(LogSearch& log, std::size_t& told) const {
    const std::vector<Finding>& findings = log.verification().findings().list();
    for (; told < findings.size(); ++told) {
      fmt::print(stderr, "ratchetlog: {}{}: {}\n", outcome_.prefix_of(log.log_index()),
                 name_of(findings[told].fault), findings[told].message());
    }
  }

  void print_hints() {
    std::ranges::copy(spellings_.hints(), std::back_inserter(hints_));
    const bool is_empty = !has_found_ && limit_ != 0;
    if (is_empty && hints_.empty()) hints_ = hints_for_empty_result(logs_, selection_);
    const auto has_redacted = [](const auto& log) { return log.second.redacted > 0; };
    if (is_empty && std::ranges::any_of(outcome_.reports(), has_redacted))
      hints_.emplace_back("Some entries in that range are redacted, and a match may have been among them.");
    for (const std::string& hint : hints_)
      fmt::print(stderr, "ratchetlog: {}{}\n", is_empty ? "Nothing matched. " : "", hint);
  }

  const ShowOptions& options_;
  const LogSet logs_{options_.logs};
  const Selection selection_ = selection_of(options_.selection);
  const std::optional<std::int64_t> limit_ = line_limit(options_);
  const std::optional<ContextSize> context_ = context_size(options_);
  std::vector<CountKey> keys_;
  const bool on_terminal_ = isatty(STDOUT_FILENO) == 1;
  const EntryWriter writer_{{.form = options_.output,
                             .on_terminal = on_terminal_,
                             .in_colour = wants_colour(options_.colour),
                             .time = selection_.time,
                             .names_log = logs_.members().size() > 1,
                             .has_context = context_.has_value(),
                             .filter = selection_.filter}};
  OtherSpellings spellings_{selection_.filter};
  SearchOutcome outcome_{logs_};
  ResultBuffer output_;
  std::vector<std::string> hints_;
  bool has_found_ = false;
  bool has_reported_ = false;
  const FoundSink print_ = [this](const FoundEntry& entry) {
    has_found_ = true;
    writer_.append(output_.text(), entry);
    output_.flush_if_full();
  };
};

}  // namespace

int run_show(const ShowOptions& options) { return Show(options).run(); }

}  // namespace ratchetlog
