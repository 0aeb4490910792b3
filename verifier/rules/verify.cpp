#include "verifier/rules/verify.hpp"

#include "schema/base/codecs.hpp"
#include "verifier/rules/freshness_check.hpp"
#include "verifier/rules/trust_survey.hpp"

namespace ratchetlog {

Report verify(const Request& request, const sign::Registry& registry, const EntrySink& sink,
              const SealSink& seal_sink) {
  Verification verification(request, registry);
  verification.check(request.scope, sink, seal_sink);
  return verification.report();
}

Verification::Verification(const Request& request, const sign::Registry& registry)
    : work_{request, registry, {}, {}, TrustedPeriods(request.break_in.time.value_or(0))} {
  Report& report = work_.report;
  report.findings.confine_to(request.scope.seqs);
  for (const auto& path : request.stores)
    opened_.emplace_back(path, request.stores.size() > 1, report.findings, open_stores_);
  choose_log();
  settle_break_in();
  FreshnessCheck::require_genuine(request.checkpoints, work_.keys);
  choose_stores();
  if (!work_.pinned_stores.empty())
    work_.trusted = survey_trust(work_.pinned_stores, KeySuccession(work_.keys, registry),
                                 {&work_.workers, &registry}, request, work_.anchors, report);
}

// Given the keys of several logs, the stores may choose among them, but never bring their own.
void Verification::choose_log() {
  LogKeyPtr chosen = work_.request.keys.front();
  for (PinnedStore& pinned : opened_) {
    const auto claimed = pinned.readable() ? pinned.claimed_key(0) : std::nullopt;
    const auto match =
        std::ranges::find(work_.request.keys, claimed ? claimed->log() : Digest{}, &LogKey::log);
    if (match == work_.request.keys.end()) continue;
    chosen = *match;
    break;
  }
  work_.report.log = chosen->log();
  work_.report.log_name = chosen->file().name;
  std::ranges::copy_if(work_.request.keys, std::back_inserter(work_.keys),
                       [&](const LogKeyPtr& key) { return key->log() == work_.report.log; });
  for (const LogKeyPtr& key : work_.keys) {
    if (std::ranges::count(work_.report.keys, key->identity(), &KeyInUse::identity) == 0)
      work_.report.keys.push_back(KeyInUse::of(*key, true));
  }
  std::ranges::stable_sort(work_.report.keys, {}, &KeyInUse::first_period);
  if (work_.keys.size() < work_.request.keys.size())
    work_.report.notes.emplace_back("Keys of other logs were given, and not used.");
}

void Verification::choose_stores() {
  for (PinnedStore& pinned : opened_) {
    if (!pinned.readable()) continue;
    const auto claimed = pinned.claimed_key(0);
    const auto signed_it = [&](const LogKeyPtr& key) { return pinned.has_seal_signed_by(*key); };
    if (claimed && claimed->log() != work_.report.log && std::ranges::none_of(work_.keys, signed_it)) {
      if (std::ranges::any_of(work_.request.keys,
                              [&](const LogKeyPtr& key) { return key->log() == claimed->log(); })) {
        throw Error(
            "{} is of log '{}' ({:.16}), and another store of '{}' ({:.16}); check one log at a time, or use "
            "'ratchetlog fleet'",
            pinned.name(), claimed->name, to_hex(claimed->log()), work_.report.log_name,
            to_hex(work_.report.log));
      }
      work_.report.wrong_key = opened_.size() == 1;
      pinned.report(
          {Fault::kWrongKey,
           fmt::format("the store is of log '{}' ({:.16}), but the key is of '{}' ({:.16}); either this "
                       "is the wrong key or the store was replaced",
                       claimed->name, to_hex(claimed->log()), work_.report.log_name,
                       to_hex(work_.report.log))});
      continue;
    }
    if (work_.request.checks_structure && work_.request.scope.is_whole()) {
      StructureCheck* check = &structure_checks_.emplace_back(pinned, work_.workers);
      work_.report.findings.await([check] { check->finish(); });
    }
    work_.pinned_stores.push_back(&pinned);
  }
}

void Verification::settle_break_in() {
  work_.report.break_in = work_.request.break_in;
  if (work_.request.break_in.time > work_.request.now)
    work_.report.notes.emplace_back(
        "The time given for the break-in is in the future. Check its date and zone.");
  const auto& stolen = work_.request.stolen_key;
  if (!stolen) return;
  if (stolen->log != work_.report.log)
    throw Error("the stolen key is of another log, {}", to_hex(stolen->log));
  work_.report.break_in.period =
      std::min(stolen->period, work_.request.break_in.period.value_or(stolen->period));
  work_.report.notes.push_back(fmt::format(
      "The stolen key is at period {}. The theft may have been earlier: a thief can move a key forward.",
      stolen->period));
}

void Verification::check(const Scope& scope, const EntrySink& sink, const SealSink& seal_sink,
                         const RecordPredicate& predicate) {
  if (work_.pinned_stores.empty()) return;
  if (sink) look_ahead_for_forks(scope);
  const PeriodSet doubted_before = work_.anchors.doubted();
  const auto tallies_before = work_.report.tallies;
  walk(work_, scope, sink, seal_sink, predicate);
  if (work_.anchors.doubted() == doubted_before || work_.request.stops_at_first_finding) return;

  // Entries were counted as trusted before the fork came to light.
  const Report recount = walk_aside(scope);
  work_.report.tallies = tallies_before;
  for (const Trust trust : kTrustLevels) {
    if (recount.tally(trust).count > 0) work_.report.tally(trust).add(recount.tally(trust));
  }
}

// A fork puts earlier entries in doubt, and a label cannot be taken back once it is handed out. Most logs
// have none, which their links show without the cost of their signatures.
void Verification::look_ahead_for_forks(Scope scope) {
  scope.reads_records = false;
  std::vector<LogKeyPtr> keys;
  keys.reserve(work_.keys.size());
  for (const LogKeyPtr& key : work_.keys)
    keys.push_back(std::make_shared<LogKey>(key->file(), LogKey::AnySignature()));
  const Anchors anchors = work_.anchors;

  std::swap(keys, work_.keys);
  const bool may_fork = !walk_aside(scope).findings.empty() || work_.anchors.conflict_with_witness;
  std::swap(keys, work_.keys);
  work_.anchors = anchors;
  if (may_fork) walk_aside(scope);
}

// Of what this walk learns, only the anchors last.
Report Verification::walk_aside(const Scope& scope, const EntrySink& sink) {
  Report& report = work_.report;
  Report aside{
      .log_name = report.log_name, .log = report.log, .newest = report.newest, .break_in = report.break_in};
  aside.findings.confine_to(work_.request.scope.seqs);
  const auto memory = std::pair(work_.has_walked_every_seal, work_.misused_from);
  const auto put_back = [&] {
    std::swap(aside, report);
    std::tie(work_.has_walked_every_seal, work_.misused_from) = memory;
  };
  std::swap(aside, report);
  try {
    walk(work_, scope, sink, {}, {});
  } catch (...) {
    put_back();
    throw;
  }
  put_back();
  return aside;
}

void Verification::read_again(const Scope& scope, const EntrySink& sink) {
  const Report again = walk_aside(scope, sink);
  if (!work_.report.findings.empty()) return;
  for (const Finding& finding : again.findings.list()) work_.report.findings.add(finding);
}

bool Verification::follow_ends() {
  return std::ranges::count_if(work_.pinned_stores, &PinnedStore::follow_end) > 0;
}

std::optional<RowSpan> Verification::seqs() {
  std::optional<RowSpan> all;
  for (PinnedStore* pinned : work_.pinned_stores) {
    const auto first = pinned->untrusted().read([](StoreQueries& store) { return store.first_seq(); });
    const auto last = pinned->end().last_seq;
    if (first && last)
      all = all ? RowSpan{std::min(all->first, *first), std::max(all->last, *last)} : RowSpan{*first, *last};
  }
  return all;
}

Report Verification::report() {
  work_.report.findings.settle();
  Report report = work_.report;
  std::set<std::string> seen;
  for (auto* sentences : {&report.notes, &report.not_checked})
    std::erase_if(*sentences, [&](const std::string& each) { return !seen.insert(each).second; });
  if (work_.pinned_stores.empty()) return report;

  const Request& request = work_.request;
  if (request.records_since && request.scope.after_seal)
    report.not_checked.emplace_back("--records-since was applied only to what follows the checkpoint.");
  if (request.records_since && request.partial && !report.end_is_proven)
    report.not_checked.emplace_back(
        "--records-since was not applied to what follows the last seal, as the end is not proven.");

  // Even with no entry to flag, the intruder may have erased what the period open at the time held.
  const BreakIn& break_in = report.break_in;
  const bool reaches_period =
      report.newest && break_in.period && *break_in.period <= report.newest->seal.next_period();
  report.exposed = report.exposed || break_in.time || reaches_period || work_.request.stolen_key;
  if (report.newest && break_in.period && !reaches_period) {
    report.not_checked.push_back(
        fmt::format("The log ends before period {}, so it may be an old copy.", *break_in.period));
  }
  return report;
}

}  // namespace ratchetlog
