#include "verifier/rules/prune_check.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog {
namespace {

// Later prunes are folded into the last one listed, which then stands for them all.
constexpr std::size_t kMaxPrunesListed = 1000;

}  // namespace

PruneCheck::PruneCheck(const std::vector<PinnedStore*>& pinned_stores, const Request& request, Report& report)
    : pinned_stores_(pinned_stores), request_(request), report_(report) {
  for (const PinnedStore* pinned : pinned_stores)
    claimed_before_ = std::max(claimed_before_, pinned->pruned_before());
}

void PruneCheck::catch_up() {
  for (PinnedStore* pinned : pinned_stores_) {
    pinned->follow_prune();
    claimed_before_ = std::max(claimed_before_, pinned->pruned_before());
  }
}

void PruneCheck::add(const SealGroup& group) {
  const Seal& seal = group.seal();
  if (seal.closes()) date_periods(group);

  std::vector<Prune>& prunes = report_.prunes;
  const std::int64_t before = seal.extensions.pruned_before.value_or(0);
  if (before <= (prunes.empty() ? 0 : prunes.back().before_period)) return;
  if (prunes.size() == kMaxPrunesListed) prunes.pop_back();
  prunes.push_back(
      {before, seal.period, seal.sealed_at, group.key->identity(), group.key->file().policy.min_retention});
}

void PruneCheck::date_periods(const SealGroup& group) {
  const Seal& seal = group.seal();
  // Or a thief could backdate his periods, and prune the place where a checkpoint would contradict them.
  for (const Checkpoint& given : request_.checkpoints) {
    if (given.seal.period == seal.period && seal.period < claimed_before_) dating_.add(given.seal.sealed_at);
  }
  if (request_.accepted.contains(group.hash()) &&
      can_vouch_for_time(seal.sealed_at, seal.extensions.discontinuity.has_value())) {
    dating_.restart_at(seal.sealed_at);
    if (youngest_closing_) youngest_closing_ = std::min(*youngest_closing_, seal.sealed_at);
  } else {
    dating_.add(seal.sealed_at);
  }
  const bool is_pruned = seal.period < claimed_before_;
  if (!is_pruned && !awaits_date()) return;
  youngest_closing_ = dating_.latest();
  youngest_unless_accepted_ = std::max(youngest_unless_accepted_, youngest_closing_);
  is_undated_ = dating_.clock_was_behind();
  if (is_pruned) first_kept_seq_ = seal.end_seq();
}

// A prune that is valid only by someone's say-so must not pass without a word.
void PruneCheck::note_what_allowed_it(const Prune& last, Micros retention) {
  const Micros now = request_.present();
  if (*youngest_unless_accepted_ > now - retention) {
    report_.notes.push_back(
        fmt::format("A pruned period is dated {}. The prune is in time only because a later seal with an "
                    "earlier date was "
                    "accepted.",
                    format_for_people(*youngest_unless_accepted_)));
  }
  if (is_undated_ && retention > 0) {
    report_.notes.emplace_back(
        "The host's clock was behind from the last pruned period until the prune, so those entries may have "
        "been younger than they claim.");
  }
  for (const KeyInUse& key : report_.keys) {
    const Micros earlier = key.policy.min_retention;
    if (!key.was_given || key.first_period >= last.before_period || earlier <= retention ||
        *youngest_closing_ <= now - earlier) {
      continue;
    }
    report_.notes.push_back(fmt::format(
        "Key {} pinned a retention of {}, but key {} pins {} and has pruned what the former would have kept. "
        "If you did not agree to that, pass --min-retention {}.",
        to_hex(key.identity), format_duration(earlier), to_hex(last.key), format_duration(last.min_retention),
        format_duration(earlier)));
  }
}

void PruneCheck::finish(const TrustedPeriods& trusted) {
  if (!youngest_closing_) return;
  const auto report = [&](std::string why) {
    report_.findings.add(
        {Fault::kBadPrune, std::move(why), RowSpan::between(0, first_kept_seq_), std::nullopt, 0});
  };
  if (!is_announced()) return report("said to be pruned, but no authentic seal says so");

  const Prune& last = report_.prunes.back();
  const Micros least_age = std::max(last.min_retention, request_.min_retention);
  const std::string retention = format_duration(least_age);
  const auto too_young_at = [&](Micros time) { return *youngest_closing_ > time - least_age; };
  if (too_young_at(request_.present())) {
    return report(fmt::format(
        "pruned up to {}, though {} a retention of {}", format_for_people(*youngest_closing_),
        least_age > last.min_retention ? "--min-retention asks for" : "the public key pins", retention));
  }
  note_what_allowed_it(last, least_age);
  const std::optional<Micros> break_in = request_.break_in.time;
  if (break_in && !trusted.contains(last.sealed_in_period) && too_young_at(*break_in)) {
    report_.exposed = true;
    report_.notes.push_back(fmt::format(
        "The last prune may be the intruder's: it removed entries that were under {} old at the break-in.",
        retention));
  }
}

}  // namespace ratchetlog
