#include "verifier/rules/freshness_check.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog {
namespace {

std::string described(const Checkpoint& checkpoint) {
  return fmt::format("the checkpoint of {} (seal {}, {} records)",
                     format_for_people(checkpoint.seal.sealed_at), checkpoint.seal.number,
                     checkpoint.seal.end_seq());
}

// A damaged checkpoint must not accuse an honest log. One whose key is unknown is taken at its word,
// since a rollback to before a rekey hides that key.
void require_signed(Checkpoint checkpoint, LogKey& key) {
  if (checkpoint.seal.key != key.identity()) return;
  if (checkpoint.name != key.file().name || !key.authenticate(checkpoint.seal, checkpoint.signature)) {
    throw DamagedCheckpoint("{} is damaged: its signature does not match", described(checkpoint));
  }
}

}  // namespace

void FreshnessCheck::require_genuine(const std::vector<Checkpoint>& checkpoints,
                                     const std::vector<LogKeyPtr>& keys) {
  for (const Checkpoint& checkpoint : checkpoints) {
    if (checkpoint.seal.log != keys.front()->log()) {
      throw DamagedCheckpoint("{} is of another log: '{}', {}", described(checkpoint), checkpoint.name,
                              to_hex(checkpoint.seal.log));
    }
    for (const LogKeyPtr& key : keys) require_signed(checkpoint, *key);
  }
}

FreshnessCheck::FreshnessCheck(const Request& request, const std::vector<LogKeyPtr>& keys, ChainCheck& chain,
                               AnchorCheck& anchors, Report& report)
    : request_(request),
      keys_(keys),
      chain_(chain),
      anchors_(anchors),
      report_(report),
      ahead_(request.checkpoints) {
  if (report.newest) ahead_.push_back(*report.newest);
  std::ranges::sort(ahead_, std::greater(), [](const Checkpoint& each) { return each.seal.number; });
}

bool FreshnessCheck::may_leap(const Seal& from, const Seal& to) const {
  if (request_.not_before && is_in_future(to) && !is_in_future(from)) return false;
  if (ahead_.empty()) return true;
  const Seal& next = ahead_.back().seal;
  return to.number == next.number || (to.number < next.number && to.period < next.period);
}

void FreshnessCheck::add(const SealGroup& group) {
  const Seal& seal = group.seal();
  if (!is_in_future(seal)) last_believable_time_ = seal.sealed_at;
  for (; !ahead_.empty() && ahead_.back().seal.number <= seal.number; ahead_.pop_back())
    compare(ahead_.back(), group);

  const auto has_taken_over = [&](const LogKeyPtr& key) {
    return key->file().is_fresh() && key->file().succession->follows == last_hash_ &&
           key->file().first_period() > seal.period;
  };
  if (std::ranges::any_of(keys_, has_taken_over))
    chain_.report_misuse(Fault::kFork, "signed by the old key, after a fresh one had taken over", seal);
  last_hash_ = group.hash();
  reached_ = ChainPosition::after(seal, group.hash());
}

// Whether `known` can be one of the seals that are absent before `seal`. A closing seal is never pruned.
bool FreshnessCheck::may_lie_before(const Seal& known, const Seal& seal) const {
  return known.first_seq >= reached_.seq && known.period >= reached_.period &&
         known.end_seq() <= seal.first_seq && known.next_period() <= seal.period;
}

// `group` has the checkpoint's seal number, or else the first after it that the stores hold.
void FreshnessCheck::compare(const Checkpoint& checkpoint, const SealGroup& group) {
  require_signed(checkpoint, *group.key);
  const Seal& seal = group.seal();
  const Seal& known = checkpoint.seal;
  const Digest hash = known.hash();
  const bool is_same_seal = known.number == seal.number;
  const bool is_comparable =
      is_same_seal || (known.number + 1 == seal.number && !seal.extensions.discontinuity);
  const bool fits = is_same_seal ? hash == group.hash()
                    : is_comparable
                        ? is_honest(link_between(ChainPosition::after(known, hash), seal, group.key->file()))
                        : may_lie_before(known, seal);
  const bool was_given = std::ranges::any_of(
      request_.checkpoints, [&](const Checkpoint& given) { return given.signature == checkpoint.signature; });
  if (!fits) {
    chain_.report_misuse(Fault::kFork, fmt::format("by here the log differs from {}", described(checkpoint)),
                         seal);
    // If another store has that seal, the two show where they part.
    if (std::ranges::count(group.copies, hash, &SealCopy::hash) == 0) anchors_.contradict(seal.number, known);
  } else if (was_given && is_same_seal) {
    anchors_.match(seal);
  } else if (was_given && !is_comparable) {
    report_.not_checked.push_back(
        fmt::format("The stores lack the seal of {}, so it was not compared.", described(checkpoint)));
  }
}

void FreshnessCheck::finish(const SealGroup& last) {
  check_later_checkpoints(last);
  check_time(last.seal());
  check_later_keys(last.seal());
}

void FreshnessCheck::report_rollback(const Seal& last, const std::string& beyond, std::int64_t known_size) {
  report_.findings.add(
      {Fault::kRollback,
       fmt::format("the log ends at {}, before {}", format_for_people(last.sealed_at), beyond),
       RowSpan::between(last.end_seq(), known_size), std::nullopt, last.next_period()});
}

// A log that falls short of a checkpoint may be a shorter history that someone wrote in its place.
void FreshnessCheck::check_later_checkpoints(const SealGroup& last) {
  if (ahead_.empty()) return;
  const Seal& seal = last.seal();
  report_rollback(seal, described(ahead_.front()), ahead_.front().seal.end_seq());

  const Seal& next = ahead_.back().seal;
  if (next.number > seal.number + 1) return anchors_.contradict(seal.number + 1, next);
  const auto own_key = std::ranges::find(keys_, next.key, &LogKey::identity);
  const PublicKeyFile& signer = (own_key != keys_.end() ? *own_key : last.key)->file();
  if (is_honest(link_between(ChainPosition::after(seal, last.hash()), next, signer))) return;
  chain_.report_misuse(Fault::kFork,
                       fmt::format("signed, but {} follows another seal", described(ahead_.back())), seal);
  anchors_.contradict(seal.number + 1, next);
}

// A seal from the future would vouch for a dead log until its date came.
void FreshnessCheck::check_time(const Seal& last) {
  const bool is_too_old = request_.not_before > last_believable_time_;
  if (!is_in_future(last)) {
    if (is_too_old) report_rollback(last, format_for_people(*request_.not_before));
    return;
  }
  const std::string cause =
      fmt::format("is dated {}, which is in the future: the host's clock or this machine's is wrong",
                  format_for_people(last.sealed_at));
  if (!is_too_old) return report_.notes.push_back(fmt::format("The last seal {}.", cause));
  report_.findings.add({.fault = Fault::kRollback,
                        .why = fmt::format("nothing shows that the log reaches {}. Its last seal {}",
                                           format_for_people(*request_.not_before), cause),
                        .period = last.next_period()});
}

void FreshnessCheck::check_later_keys(const Seal& last) {
  for (const LogKeyPtr& key : keys_) {
    const PublicKeyFile& file = key->file();
    // A fresh key has sealed by the time anyone holds its file; a named one may only have been announced.
    if (file.first_period() <= (file.is_fresh() ? last.period : last.next_period())) continue;
    const bool leads_to_it = file.is_fresh() && file.succession->follows == last_hash_;
    if (request_.must_reach_present()) {
      report_rollback(last, fmt::format("key {} took over", file.fingerprint()));
      if (file.is_fresh() && !leads_to_it) {
        anchors_.contradict(last.number + 1, {.period = file.first_period(), .sealed_at = last.sealed_at});
      }
    } else if (!leads_to_it) {
      report_.not_checked.push_back(
          fmt::format("The stores end before key {} took over, so nothing shows that they lead to it.",
                      file.fingerprint()));
    }
  }
}

}  // namespace ratchetlog
