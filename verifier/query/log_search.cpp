#include "verifier/query/log_search.hpp"

#include "verifier/query/hints.hpp"
#include "verifier/query/index_keys.hpp"
#include "verifier/query/reading_order.hpp"

namespace ratchetlog {
namespace {

Request request_for_search(const LogSet& logs, std::size_t log_index, const Scope& scope,
                           const SearchControl& control) {
  Request request = logs.members().at(log_index).request;
  request.scope = scope;
  request.begin_progress = control.begin_progress;
  request.checks_structure = control.checks_structure && !logs.options().index;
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
      request_(request_for_search(logs, log_index, selection_.scope, control_)),
      verification_(request_, logs.registry()) {}

RecordPredicate LogSearch::predicate() const {
  if (filter_.matches_all() && selection_.event_times == RowSpan() && !selection_.predicate) return {};
  return [this](const Record& record) {
    if (!passes_time_and_predicate(record)) return false;
    if (filter_.would_match(record)) return true;
    if (control_.on_rejected) control_.on_rejected(record);
    return false;
  };
}

indexing::SearchPlan* LogSearch::plan(indexing::Losses losses) {
  if (!logs_.options().index) return nullptr;
  if (plan_) return &*plan_;
  indexing::Wanted wanted{selection_.filter, selection_.event_times, selection_.predicate != nullptr};
  if (control_.on_rejected) wanted.is_near_name = is_other_spelling;
  return &plan_.emplace(*logs_.options().index, verification_, wanted, losses);
}

Scope LogSearch::narrowed(const Scope& scope) {
  // A record that was redacted since it was indexed is now empty, with the time of its batch, and so may
  // match a search that it did not match before.
  const bool wants_redacted = filter_.would_match({});
  indexing::SearchPlan* planned =
      plan(wants_redacted ? indexing::Losses::kNoticed : indexing::Losses::kIgnored);
  return planned != nullptr ? planned->narrow(scope, predicate()) : scope;
}

void LogSearch::read(const Scope& scope, const FoundSink& sink) {
  verification_.check(
      narrowed(scope), [&](const Entry& entry) { offer(entry, sink); },
      [this](const Seal&) { stop_if_cancelled(); }, predicate());
}

void LogSearch::count(const std::vector<CountKey>& keys, Counts& counts) {
  if (const auto terms = counted_terms_for(keys, logs_.members()[log_index_].name)) {
    if (indexing::SearchPlan* planned = plan(indexing::Losses::kNoticed))
      planned->count(selection_.scope, *terms, counts);
  }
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
  verification_.read_again(narrowed(scope), [&](const Entry& entry) { offer(entry, sink); });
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
