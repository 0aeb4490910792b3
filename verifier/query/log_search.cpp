#include "verifier/query/log_search.hpp"

#include "verifier/query/reading_order.hpp"

namespace ratchetlog {
namespace {

Request request_for_search(Request request, const Scope& scope, const SearchControl& control) {
  request.scope = scope;
  request.begin_progress = control.begin_progress;
  request.checks_structure = control.checks_structure;
  return request;
}

}  // namespace

LogSearch::LogSearch(const LogSet& logs, std::size_t log_index, Selection selection, SearchControl control,
                     const std::atomic<bool>& is_cancelled)
    : logs_(logs),
      log_index_(log_index),
      selection_(std::move(selection)),
      control_(std::move(control)),
      is_cancelled_(is_cancelled),
      filter_(selection_.filter),
      request_(request_for_search(logs.members().at(log_index).request, selection_.scope, control_)),
      verification_(request_, logs.registry()) {}

void LogSearch::read(const Scope& scope, const FoundSink& sink) {
  const RecordPredicate may_be_wanted = [this](const Record& record) {
    if (!passes_time_and_predicate(record)) return false;
    if (filter_.would_match(record)) return true;
    if (control_.on_rejected) control_.on_rejected(record);
    return false;
  };
  const bool wants_all =
      filter_.matches_all() && selection_.event_times == RowSpan() && !selection_.predicate;
  verification_.check(
      scope, [&](const Entry& entry) { offer(entry, sink); }, [this](const Seal&) { stop_if_cancelled(); },
      wants_all ? RecordPredicate() : may_be_wanted);
}

void LogSearch::count(const std::vector<CountKey>& keys, Counts& counts) {
  EntryCounter counter(keys);
  read(selection_.scope, [&](const FoundEntry& entry) { counter.add(entry); });
  counter.add_to(counts);
}

void LogSearch::oldest_first(const FoundSink& sink) {
  read(selection_.scope, sink);
  read_to_ = verification_.newest();
}

void LogSearch::newest_first(std::optional<std::int64_t> limit, const FoundSink& sink) {
  Scope past = selection_.scope;
  if (read_to_) past.seqs.last = std::min(past.seqs.last, read_to_->seal.end_seq() - 1);
  read_backwards(
      verification_, past, limit,
      [this](const Scope& stretch, const FoundSink& keep) { read(stretch, keep); }, sink);
}

void LogSearch::read_again(RowSpan seqs, const FoundSink& sink) {
  Scope scope = selection_.scope;
  scope.seqs = seqs;
  verification_.read_again(scope, [&](const Entry& entry) { offer(entry, sink); });
}

void LogSearch::mark_end() {
  verification_.check({.seqs = RowSpan::only(RowSpan().last), .reads_records = false}, {});
  read_to_ = verification_.newest();
}

bool LogSearch::read_news(const FoundSink& sink) {
  if (!read_to_) return false;
  if (!verification_.follow_ends() && verification_.newest()->seal.number == read_to_->seal.number)
    return true;
  Scope news = selection_.scope;
  news.after_seal = read_to_->seal.number;
  read(news, sink);
  read_to_ = verification_.newest();
  return true;
}

bool LogSearch::passes_time_and_predicate(const Record& record) const {
  return selection_.event_times.contains(time_of(record, TimeKind::kEvent)) &&
         (!selection_.predicate || selection_.predicate(record));
}

void LogSearch::offer(const Entry& entry, const FoundSink& sink) {
  stop_if_cancelled();
  has_met_tampering_ = has_met_tampering_ || entry.trust == Trust::kTampered;
  if (is_cancelled_ || !passes_time_and_predicate(entry.record) || !filter_.matches(entry.record)) return;
  sink({entry, logs_.members()[log_index_].name, log_index_});
}

// A finding can come some seals after the entries that it concerns, and must not be lost.
void LogSearch::stop_if_cancelled() const {
  if (is_cancelled_ && !(has_met_tampering_ && verification_.findings().empty())) throw SearchCancelled();
}

}  // namespace ratchetlog
