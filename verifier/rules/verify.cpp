#include "verifier/rules/verify.hpp"

#include "schema/base/codecs.hpp"
#include "verifier/rules/arrival_check.hpp"
#include "verifier/rules/freshness_check.hpp"
#include "verifier/rules/trusted_periods.hpp"

namespace ratchetlog {
namespace {

// Whether it can change the labels of entries elsewhere, by an amount that depends on the seals between.
bool bears_on_labels(const Finding& finding) {
  return finding.fault == Fault::kFork || finding.fault == Fault::kBadSeal ||
         finding.fault == Fault::kPeriodGap;
}

}  // namespace

Report verify(const Request& request, const sign::Registry& registry, const EntrySink& sink,
              const SealSink& seal_sink) {
  Verification verification(request, registry);
  verification.check(request.scope, sink, seal_sink);
  return verification.report();
}

Verification::Verification(const Request& request, const sign::Registry& registry)
    : context_{request, registry, {}, {}, TrustedPeriods(request.break_in.time.value_or(0))} {
  Report& report = context_.report;
  report.findings.confine_to(request.scope.seqs);
  for (const auto& name : request.stores)
    opened_.emplace_back(request.open(name, &open_stores_), request.stores.size() > 1, report.findings);
  choose_log();
  settle_break_in();
  FreshnessCheck::require_genuine(request.checkpoints, context_.keys);
  choose_stores();
  if (!context_.pinned_stores.empty())
    context_.trusted =
        find_trusted_periods(context_.pinned_stores, KeySuccession(context_.keys, registry),
                             {&context_.workers, &registry}, request, context_.anchors, report);
}

// Given the keys of several logs, the stores may choose among them, but never bring their own.
void Verification::choose_log() {
  LogKeyPtr chosen = context_.request.keys.front();
  for (PinnedStore& pinned : opened_) {
    const auto claimed = pinned.readable() ? pinned.claimed_key(0) : std::nullopt;
    const auto match =
        std::ranges::find(context_.request.keys, claimed ? claimed->log() : Digest{}, &LogKey::log);
    if (match == context_.request.keys.end()) continue;
    chosen = *match;
    break;
  }
  context_.report.log = chosen->log();
  context_.report.log_name = chosen->file().name;
  std::ranges::copy_if(context_.request.keys, std::back_inserter(context_.keys),
                       [&](const LogKeyPtr& key) { return key->log() == context_.report.log; });
  for (const LogKeyPtr& key : context_.keys) {
    if (std::ranges::count(context_.report.keys, key->identity(), &KeyInUse::identity) == 0)
      context_.report.keys.push_back(KeyInUse::of(*key, true));
  }
  std::ranges::stable_sort(context_.report.keys, {}, &KeyInUse::first_period);
  if (context_.keys.size() < context_.request.keys.size())
    context_.report.notes.emplace_back("Keys of other logs were given, and not used.");
}

void Verification::choose_stores() {
  for (PinnedStore& pinned : opened_) {
    if (!pinned.readable()) continue;
    const auto claimed = pinned.claimed_key(0);
    const auto signed_it = [&](const LogKeyPtr& key) { return pinned.has_seal_signed_by(*key); };
    if (claimed && claimed->log() != context_.report.log && std::ranges::none_of(context_.keys, signed_it)) {
      if (std::ranges::any_of(context_.request.keys,
                              [&](const LogKeyPtr& key) { return key->log() == claimed->log(); })) {
        throw Error(
            "{} is of log '{}' ({:.16}), and another store of '{}' ({:.16}); check one log at a time, or use "
            "'ratchetlog fleet'",
            pinned.name(), claimed->name, to_hex(claimed->log()), context_.report.log_name,
            to_hex(context_.report.log));
      }
      context_.report.wrong_key = opened_.size() == 1;
      pinned.report(
          {Fault::kWrongKey,
           fmt::format("the store is of log '{}' ({:.16}), but the key is of '{}' ({:.16}); either this "
                       "is the wrong key or the store was replaced",
                       claimed->name, to_hex(claimed->log()), context_.report.log_name,
                       to_hex(context_.report.log))});
      continue;
    }
    if (context_.request.checks_structure && context_.request.scope.is_whole()) {
      StructureCheck* check = &structure_checks_.emplace_back(pinned, context_.workers);
      context_.report.findings.await([check] { check->finish(); });
    }
    context_.pinned_stores.push_back(&pinned);
  }
}

void Verification::settle_break_in() {
  context_.report.break_in = context_.request.break_in;
  if (context_.request.break_in.time > context_.request.now)
    context_.report.notes.emplace_back(
        "The time given for the break-in is in the future. Check its date and zone.");
  const auto& stolen = context_.request.stolen_key;
  if (!stolen) return;
  if (stolen->log != context_.report.log)
    throw Error("the stolen key is of another log, {}", to_hex(stolen->log));
  context_.report.break_in.period =
      std::min(stolen->period, context_.request.break_in.period.value_or(stolen->period));
  context_.report.notes.push_back(fmt::format(
      "The stolen key is at period {}. The theft may have been earlier: a thief can move a key forward.",
      stolen->period));
}

void Verification::check(const Scope& scope, const EntrySink& sink, const SealSink& seal_sink,
                         const RecordPredicate& predicate) {
  if (context_.pinned_stores.empty()) return;
  if (sink) look_ahead_for_forks(scope);
  const PeriodSet doubted_before = context_.anchors.doubted();
  const auto tallies_before = context_.report.tallies;
  const std::int64_t by_arrival_before = context_.report.trusted_by_arrival;
  walk(context_, scope, sink, seal_sink, predicate);
  if (context_.anchors.doubted() == doubted_before || context_.request.stops_at_first_finding) return;

  // Entries were counted as trusted before the fork came to light.
  const Report recount = walk_into_scratch_report(scope);
  context_.report.tallies = tallies_before;
  context_.report.trusted_by_arrival = by_arrival_before + recount.trusted_by_arrival;
  for (const Trust trust : kTrustLevels) {
    if (recount.tally(trust).count > 0) context_.report.tally(trust).add(recount.tally(trust));
  }
}

// A fork puts earlier entries in doubt, and a label cannot be taken back once it is handed out. Most logs
// have none, which their links show without the cost of their signatures.
void Verification::look_ahead_for_forks(Scope scope) {
  scope.reads_records = false;
  const Findings found = preview(scope, {});
  if (found.empty() && !context_.anchors.conflict_with_witness) return;
  context_.has_broken_chain = context_.has_broken_chain || std::ranges::any_of(found.list(), bears_on_labels);
  walk_into_scratch_report(scope);
}

Findings Verification::preview(const Scope& scope, const EntrySink& sink, const SealSink& seal_sink,
                               const RecordPredicate& predicate) {
  if (context_.pinned_stores.empty()) return {};
  std::vector<LogKeyPtr> keys;
  keys.reserve(context_.keys.size());
  for (const LogKeyPtr& key : context_.keys)
    keys.push_back(std::make_shared<LogKey>(key->file(), LogKey::AnySignature()));
  const Anchors anchors = context_.anchors;

  std::swap(keys, context_.keys);
  Findings found = walk_into_scratch_report(scope, sink, seal_sink, predicate).findings;
  std::swap(keys, context_.keys);
  context_.anchors = anchors;
  return found;
}

// Of what this walk learns, only the anchors last.
Report Verification::walk_into_scratch_report(const Scope& scope, const EntrySink& sink,
                                              const SealSink& seal_sink, const RecordPredicate& predicate) {
  Report& report = context_.report;
  Report scratch{
      .log_name = report.log_name, .log = report.log, .newest = report.newest, .break_in = report.break_in};
  scratch.findings.confine_to(context_.request.scope.seqs);
  const auto memory = std::pair(context_.has_walked_every_seal, context_.misused_from);
  const auto put_back = [&] {
    std::swap(scratch, report);
    std::tie(context_.has_walked_every_seal, context_.misused_from) = memory;
  };
  std::swap(scratch, report);
  try {
    walk(context_, scope, sink, seal_sink, predicate);
  } catch (...) {
    put_back();
    throw;
  }
  put_back();
  return scratch;
}

void Verification::read_again(const Scope& scope, const EntrySink& sink) {
  const Report again = walk_into_scratch_report(scope, sink);
  if (!context_.report.findings.empty()) return;
  for (const Finding& finding : again.findings.list()) context_.report.findings.add(finding);
}

bool Verification::follow_ends() {
  return std::ranges::count_if(context_.pinned_stores, &PinnedStore::follow_end) > 0;
}

std::optional<RowSpan> Verification::seqs() {
  std::optional<RowSpan> all;
  for (PinnedStore* pinned : context_.pinned_stores) {
    const auto first = pinned->source().read([](LogQueries& store) { return store.first_seq(); });
    const auto last = pinned->end().last_seq;
    if (first && last)
      all = all ? RowSpan{std::min(all->first, *first), std::max(all->last, *last)} : RowSpan{*first, *last};
  }
  return all;
}

Report Verification::report() {
  context_.report.findings.settle();
  Report report = context_.report;
  std::set<std::string> seen;
  for (auto* sentences : {&report.notes, &report.not_checked})
    std::erase_if(*sentences, [&](const std::string& each) { return !seen.insert(each).second; });
  if (context_.pinned_stores.empty()) return report;

  const Request& request = context_.request;
  explain_arrivals(request, context_.anchors, report);
  if (request.records_since && request.scope.after_seal)
    report.not_checked.emplace_back("--records-since was applied only to what follows the checkpoint.");
  if (request.records_since && (request.partial || request.is_shipped_copy) && !report.end_is_proven)
    report.not_checked.emplace_back(
        "--records-since was not applied to what follows the last seal, as the end is not proven.");

  // Even with no entry to flag, the intruder may have erased what the period open at the time held.
  const BreakIn& break_in = report.break_in;
  const bool reaches_period =
      report.newest && break_in.period && *break_in.period <= report.newest->seal.next_period();
  report.exposed = report.exposed || break_in.time || reaches_period || context_.request.stolen_key;
  if (report.newest && break_in.period && !reaches_period) {
    report.not_checked.push_back(
        fmt::format("The log ends before period {}, so it may be an old copy.", *break_in.period));
  }
  return report;
}

}  // namespace ratchetlog
