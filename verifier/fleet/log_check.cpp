#include "verifier/fleet/log_check.hpp"

#include <algorithm>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"
#include "verifier/options/arrivals.hpp"
#include "verifier/report/data/time_span.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {
namespace {

bool tells_of_crash(const Record& record) {
  return record.transport == Transport::kSelf && record.text(record.msgid) == "recovered";
}

// If these change, the old records might get another verdict.
Digest terms_of(const Request& request) {
  std::set<Digest> named = request.accepted;
  for (const LogKeyPtr& key : request.keys) named.insert(key->identity());
  sign::Sha256 hash;
  for (const Digest& each : named) hash.update(each);
  return hash.update(bytes_of(fmt::format("{} {}", request.partial, request.min_retention))).finish();
}

LogOutcome outcome_of(Report report) {
  const Verdict verdict = report.verdict();
  return {.verdict = verdict == Verdict::kIntact    ? FleetVerdict::kIntact
                     : verdict == Verdict::kExposed ? FleetVerdict::kExposed
                                                    : FleetVerdict::kTampered,
          .report = std::move(report)};
}

class HistoryCheck {
 public:
  HistoryCheck(Request request, const FleetPlan& plan, const RememberedLog& remembered)
      : request_(std::move(request)), plan_(plan), remembered_(remembered) {
    if (remembered.checkpoint) request_.checkpoints.push_back(*remembered.checkpoint);
    const std::optional<LogHistory>& known = remembered.history;
    if (known && (!remembered.checkpoint || remembered.checkpoint->text() != known->checkpoint.text()))
      request_.checkpoints.push_back(known->checkpoint);
  }

  // A check of what is new can only confirm that all is well. Anything else is settled by a full one.
  LogOutcome run() {
    if (remembered_.history) {
      if (std::optional<LogOutcome> outcome = check_what_is_new(*remembered_.history))
        return std::move(*outcome);
    }
    return check(Scope(), {.checked_in_full_at = request_.now});
  }

 private:
  bool is_due_in_full(const LogHistory& known) const {
    const Micros age = request_.now - known.checked_in_full_at;  // Negative after a wrong clock.
    return age < 0 || (plan_.full_every && age >= *plan_.full_every) || remembered_.failed_last_check ||
           !remembered_.problem.empty() || request_.break_in.time || known.terms != terms_of(request_);
  }

  std::optional<LogOutcome> check_what_is_new(const LogHistory& known) {
    if (is_due_in_full(known) || !spans_ || !known.spans || !spans_->follows(*known.spans))
      return std::nullopt;
    LogHistory history = known;
    if (spans_->first_seq > known.spans->first_seq &&
        !check_new_front({known.spans->first_seq, spans_->first_seq}, history.retained)) {
      return std::nullopt;
    }
    LogOutcome outcome = check({.after_seal = known.checkpoint.seal.number}, std::move(history));
    if (!outcome.history || !outcome.report) return std::nullopt;
    if (request_.records_since && outcome.history->retained.may_lack_records_since(*request_.records_since))
      return std::nullopt;
    return outcome;
  }

  // All of `seqs` but the last have left the stores. They must have left by the rules.
  bool check_new_front(RowSpan seqs, RetainedRecords& retained) const {
    Request request = request_;
    request.scope.seqs = seqs;
    request.records_since.reset();
    const Report report = verify(request, plan_.registry, {}, [&](const Seal& seal) {
      if (!seal.closes() && seal.first_seq == seqs.last) retained.begin_at(seal);
    });
    return report.verdict() == Verdict::kIntact && retained.first_seq == seqs.last;
  }

  // A log may lack its beginning, but must not lose it sooner than a prune could take it.
  void require_young_records(const RetainedRecords& known, std::int64_t first_seq, Report& report) const {
    const Micros pinned = report.keys.back().policy.min_retention;
    const Micros least_age =
        std::max(std::min(pinned, plan_.mirror_retention.value_or(pinned)), request_.min_retention);
    if (report.starts_at_beginning || !known.has_record_before(first_seq, request_.now - least_age)) return;
    report.findings.add(
        {Fault::kMissing,
         fmt::format("an earlier run saw them, and they are gone, though some are under {} old",
                     format_duration(least_age)),
         RowSpan::between(known.first_seq, first_seq)});
  }

  // The outcome has a history only if the log passes.
  LogOutcome check(const Scope& scope, LogHistory history) const {
    Request request = request_;
    request.scope = scope;
    const std::optional<LogHistory>& known = remembered_.history;
    SilenceCounter silences =
        known ? SilenceCounter(known->silences, known->checkpoint.seal) : SilenceCounter();
    std::optional<std::int64_t> first_seal;
    bool seeks_oldest_record = scope.is_whole();

    Verification verification(request, plan_.registry);
    verification.check(
        scope,
        [&](const Entry& entry) {
          if (tells_of_crash(entry.record)) silences.add_crash();
        },
        [&](const Seal& seal) {
          if (!first_seal) first_seal = seal.number;
          if (!seal.closes() && std::exchange(seeks_oldest_record, false)) history.retained.begin_at(seal);
          if (!seal.closes()) history.retained.sample(seal, request.now);
          silences.add(seal);
        },
        tells_of_crash);
    Report report = verification.report();
    if (report.verdict() == Verdict::kTampered || !report.newest || !report.extent)
      return outcome_of(std::move(report));

    if (seeks_oldest_record) {
      history.retained.first_seq = report.newest->seal.end_seq();
      history.retained.oldest_at = report.newest->seal.sealed_at;
    }
    if (known) require_young_records(known->retained, history.retained.first_seq, report);
    if (!report.findings.empty()) return outcome_of(std::move(report));

    for (const Checkpoint& checkpoint : request.checkpoints) {
      if (report.starts_at_beginning || first_seal <= checkpoint.seal.number + 1) continue;
      return {.message =
                  fmt::format("its stores begin after the remembered checkpoint of {}, so nothing shows "
                              "that they extend it; add the stores in between",
                              format_for_people(checkpoint.seal.sealed_at))};
    }

    history.checkpoint = *report.newest;
    history.checked_at = request.now;
    history.terms = terms_of(request);
    history.spans = spans_;
    history.silences = silences.finish();
    history.retained.add(report);
    // The check may have passed over the seal that announced the deadline.
    if (!scope.is_whole()) report.extent->set_deadline(history.silences.deadline, request.now);
    LogOutcome outcome = outcome_of(std::move(report));
    outcome.history = std::move(history);
    return outcome;
  }

  Request request_;
  const FleetPlan& plan_;
  const RememberedLog& remembered_;
  std::optional<StoreSpans> spans_ = plan_.state != nullptr ? spans_of_stores(request_) : std::nullopt;
};

LogOutcome check_stores(const FleetMember& member, const FleetPlan& plan, RememberedLog& remembered) {
  Request request = plan.request;
  request.stores = member.stores;
  notice_arrival_times(request);
  for (const PublicKeyFile& key : member.keys)
    request.keys.push_back(std::make_shared<LogKey>(key, plan.registry));
  if (!plan.keeps_history) return outcome_of(verify(request, plan.registry));
  try {
    return HistoryCheck(request, plan, remembered).run();
  } catch (const DamagedCheckpoint& error) {
    // The history's copy is under a checksum, so the damage is in the other one.
    if (!remembered.checkpoint) throw;
    remembered.problem = fmt::format(
        "{}: {}", plan.state->checkpoint_file(remembered.checkpoint->seal.log).string(), error.what());
    remembered.checkpoint.reset();
    return HistoryCheck(request, plan, remembered).run();
  }
}

LogOutcome judge_member(const FleetMember& member, const FleetPlan& plan, RememberedLog& remembered) {
  if (!member.problem.empty()) return {.message = member.problem};
  if (member.stores.empty()) {
    return {.verdict = FleetVerdict::kMissing,
            .message = member.keys.empty()
                           ? "an earlier run saw this log, and now its key and its stores are gone"
                           : "no store is of this log"};
  }
  try {
    LogOutcome outcome = check_stores(member, plan, remembered);
    if (outcome.passed() && !remembered.problem.empty() && !remembered.checkpoint && !remembered.history)
      return {.message = "its stores pass, but the state is unusable, so a rollback would not show"};
    return outcome;
  } catch (const std::exception& error) {
    return {.message = error.what()};
  }
}

}  // namespace

std::string_view name_of(FleetVerdict verdict) {
  constexpr std::array kNames{"tampered", "missing", "unchecked", "exposed", "intact"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::optional<Micros> LogOutcome::last_sealed_at() const {
  if (report && report->extent) return kDrawableTimes.nearest(report->extent->ends_at);
  if (history) return kDrawableTimes.nearest(history->checkpoint.seal.sealed_at);
  return std::nullopt;
}

std::optional<std::int64_t> LogOutcome::lag_seconds() const {
  const std::optional<Micros> sealed_at = last_sealed_at();
  return sealed_at ? std::optional((finished_at - *sealed_at) / kSecond) : std::nullopt;
}

LogOutcome check_fleet_member(const FleetMember& member, const FleetPlan& plan) {
  RememberedLog remembered =
      plan.state != nullptr && member.log ? plan.state->load(*member.log) : RememberedLog();
  LogOutcome outcome = judge_member(member, plan, remembered);
  outcome.finished_at = plan.request.present();
  outcome.was_remembered = remembered.checkpoint || remembered.history;
  outcome.state_problem = std::move(remembered.problem);
  if (!outcome.history) outcome.history = std::move(remembered.history);
  return outcome;
}

std::int64_t FleetResults::count(FleetVerdict verdict) const {
  return std::ranges::count(outcomes, verdict, &LogOutcome::verdict);
}

std::int64_t FleetResults::state_problems() const {
  return std::ranges::count_if(outcomes, [](const LogOutcome& each) { return !each.state_problem.empty(); });
}

}  // namespace ratchetlog
