#include "verifier/query/show.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "schema/base/codecs.hpp"
#include "verifier/output/entries.hpp"
#include "verifier/output/pager.hpp"
#include "verifier/output/result.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/query/reading_order.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kOutputBlock = 64 * 1024;
constexpr std::size_t kMostBytesHeld = 8 << 20;
constexpr int kFollowPauseMillis = 100;
constexpr std::int64_t kLinesBeforeFollowing = 10;
constexpr std::int64_t kFirstPageOfLines = 1024;

volatile std::sig_atomic_t was_asked_to_stop = 0;

std::optional<std::int64_t> line_limit(const ShowOptions& options) {
  const bool has_start = options.range.since || options.range.seqs;
  if (!options.lines)
    return options.follow && !has_start ? std::optional(kLinesBeforeFollowing) : std::nullopt;
  const auto limit = parse_count(*options.lines);
  if (!limit && options.lines != "all") throw Error("--lines: '{}' is not a number or 'all'", *options.lines);
  return limit;
}

class Show {
 public:
  Show(Verification& verification, const Scope& scope, Filter& filter, EntryWriter writer)
      : verification_(verification),
        scope_(scope),
        filter_(filter),
        writer_(writer),
        pending_(writer.heading) {}

  void oldest_first(const Scope& scope) {
    const RecordPredicate predicate = [this](const Record& record) { return filter_.would_match(record); };
    verification_.check(scope, print_entry_, {}, filter_.matches_all() ? RecordPredicate() : predicate);
    flush();
    shown_to_ = verification_.newest();
  }

  // Following must take over exactly where this ends, even if a prune moves the end meanwhile.
  void newest_before_following(std::int64_t limit) {
    verification_.check({.seqs = RowSpan::only(RowSpan().last), .reads_records = false}, {});
    shown_to_ = verification_.newest();
    Scope past = scope_;
    if (shown_to_) past.seqs.last = std::min(past.seqs.last, shown_to_->seal.end_seq() - 1);
    newest(past, limit, false);
  }

  // Lines are found newest first. If there are too many to hold until the oldest is found, they are read
  // again.
  void newest(const Scope& scope, std::optional<std::int64_t> limit, bool reversed) {
    std::vector<std::string> held;
    std::size_t bytes = 0;
    std::int64_t taken = 0;
    Scope found = scope;
    read_backwards(verification_, scope, limit.value_or(kFirstPageOfLines), make_line_,
                   [&](std::int64_t seq, std::string_view line) {
                     if (taken == limit) return false;
                     found.seqs = {seq, taken == 0 ? seq : found.seqs.last};
                     if (reversed) {
                       print(line);
                     } else if ((bytes += line.size() + sizeof(std::string)) <= kMostBytesHeld) {
                       held.emplace_back(line);
                     }
                     return ++taken != limit;
                   });
    if (bytes > kMostBytesHeld) {
      verification_.read_again(found, print_entry_);
    } else {
      std::for_each(held.rbegin(), held.rend(), [&](const std::string& line) { print(line); });
    }
    flush();
  }

  // Until a signal comes or the reader leaves. Findings go to standard error as they turn up.
  void follow() {
    warn(verification_.report());
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { was_asked_to_stop = 1; });
    for (std::size_t told = 0; was_asked_to_stop == 0;) {
      const std::vector<Finding>& findings = verification_.findings().list();
      for (; told < findings.size(); ++told) {
        fmt::print(stderr, "ratchetlog: {}: {}\n", name_of(findings[told].fault), findings[told].message());
      }
      pollfd reader{STDOUT_FILENO, 0, 0};
      if (!shown_to_ || poll(&reader, 1, kFollowPauseMillis) > 0) return;
      if (!verification_.follow_ends() && verification_.newest()->seal.number == shown_to_->seal.number)
        continue;
      Scope news = scope_;
      news.after_seal = shown_to_->seal.number;
      oldest_first(news);
    }
  }

  // An absent record has no line to mark.
  void warn(const Report& report) {
    for (const std::string& warning : warnings_of(report)) {
      if (warned_.insert(warning).second) fmt::print(stderr, "ratchetlog: {}\n", warning);
    }
  }

 private:
  void print(std::string_view line) {
    pending_ += line;
    if (pending_.size() >= kOutputBlock) flush();
  }

  void flush() {
    write_result(pending_);
    pending_.clear();
  }

  Verification& verification_;
  const Scope& scope_;
  Filter& filter_;
  EntryWriter writer_;
  std::string pending_;
  std::optional<Checkpoint> shown_to_;
  std::set<std::string> warned_;
  const EntrySink print_entry_ = [this](const Entry& entry) {
    make_line_(pending_, entry);
    if (pending_.size() >= kOutputBlock) flush();
  };
  const LineMaker make_line_ = [this](std::string& out, const Entry& entry) {
    if (filter_.matches(entry.record)) writer_.append(out, entry);
  };
};

}  // namespace

int run_show(const ShowOptions& options) {
  const sign::Registry registry = registry_of(options.check);
  Request request = request_of(options.check, registry);
  request.scope = scope_of(options.range);
  Filter filter(options.filter);
  const std::optional<std::int64_t> limit = line_limit(options);
  const bool on_terminal = isatty(STDOUT_FILENO) == 1;
  if (on_terminal || !std::filesystem::is_regular_file("/dev/stdout")) request.begin_progress = nullptr;
  request.checks_structure = !limit && !options.reverse;

  Verification verification(request, registry);
  Show show(verification, request.scope, filter,
            writer_for(options.output, on_terminal, wants_colour(options.colour)));
  bool is_cut_short = false;
  try {
    std::signal(SIGPIPE, SIG_IGN);
    const Pager pager(on_terminal && isatty(STDERR_FILENO) == 1 && !options.no_pager && !options.follow);
    if (limit && options.follow) {
      show.newest_before_following(*limit);
    } else if (limit || options.reverse) {
      show.newest(request.scope, limit, options.reverse);
    } else {
      show.oldest_first(request.scope);
    }
    if (options.follow) show.follow();
  } catch (const ReaderLeft&) {
    is_cut_short = true;
  }

  if (filter.undecided() > 0) {
    fmt::print(stderr, "ratchetlog: --grep gave up on {} of the messages, and let them through\n",
               filter.undecided());
  }
  const Report report = verification.report();
  if (is_cut_short ? report.verdict() == Verdict::kTampered : report.verdict() != Verdict::kIntact) {
    fmt::print(stderr, "{}", summary_for_people(report));
  } else {
    show.warn(report);
  }
  return static_cast<int>(report.verdict());
}

}  // namespace ratchetlog
