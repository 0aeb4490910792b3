#include "verifier/rules/step_check.hpp"

#include "schema/base/codecs.hpp"

namespace ratchetlog {
namespace {

// Whether the finding leaves what step keys say of these records standing.
bool spares(const Finding& finding, RowSpan records) {
  switch (finding.fault) {
    case Fault::kStepKey:
    case Fault::kTruncated:
    case Fault::kDiscontinuity:
    case Fault::kUnvouched: return true;
    case Fault::kFork: return false;
    default: return finding.records && finding.records->first > records.last;
  }
}

}  // namespace

void StepCheck::add(const SealGroup& group) {
  const Seal& seal = group.seal();
  const bool adjoins = last_ && seal.number == last_->number + 1 && seal.previous == last_->hash;
  const bool follows_lost_key = in_force_ && group.key->file().is_fresh() && seal.key != last_->key;
  if (adjoins && follows_lost_key) {
    report_.notes.push_back(
        fmt::format("A fresh key took over at seal {}, with no clean stop before it. Nothing proves that the "
                    "log had only {} "
                    "records by then.",
                    seal.number, last_->end_seq));
  }
  if (!adjoins || follows_lost_key || seal.extensions.discontinuity) {
    in_force_.reset();
    unbroken_since_.reset();
  }
  if (in_force_ && group.key->checks_signatures())
    keeps_step_key(seal) ? check_idle_ends(group) : check_link(group);

  if (!keeps_step_key(seal)) {
    in_force_ = seal.extensions.step.next_key;
    if (seal.extensions.step.empty()) {
      unbroken_since_.reset();
    } else if (!unbroken_since_ &&
               trust_of_entry(report_.break_in, trusted_, seal.period, seal.sealed_at) == Trust::kTrusted) {
      unbroken_since_ = seal.first_seq;  // A chain that the intruder may have begun himself protects nothing.
    }
  }
  last_ = {seal.number, seal.end_seq(), group.hash(), seal.key};
}

void StepCheck::check_link(const SealGroup& group) {
  if (group.copies.front().precheck.step_signer == in_force_ || is_step_signed(group.seal(), *in_force_))
    return;
  report_break(group, "signed with the period's key, but not with the step key in force");
}

// A tail commitment that does not open at all is the end check's to report.
void StepCheck::check_idle_ends(const SealGroup& group) {
  const Seal& seal = group.seal();
  const auto has_false_proof = [&](const SealCopy& copy) {
    const StoreEnd& end = copy.pinned->end();
    return copy.pinned->opens_tail_of(seal) &&
           !proves_idle_closing(seal, *in_force_, end.tail->token, end.opening_secret.expose());
  };
  if (std::ranges::any_of(group.copies, has_false_proof))
    report_break(group, "ends the log as if it had been idle, but the step key in force does not say so");
}

void StepCheck::report_break(const SealGroup& group, std::string_view why) {
  unbroken_since_.reset();
  if (request_.accepted.contains(group.hash())) {
    accepted_break_ = group.hash();
    return;
  }
  chain_.report_misuse(
      Fault::kStepKey,
      fmt::format("{}: the log was cut after {} records, and carried on by someone else. If instead version "
                  "1.0.0 took over here after a crash, pass --accept {}",
                  why, last_->end_seq, to_hex(group.hash())),
      group.seal());
}

void StepCheck::count_as_protected(const Seal& seal) {
  const BreakIn& break_in = report_.break_in;
  protection_has_ended_ = protection_has_ended_ || !report_.findings.empty() ||
                          (break_in.time && seal.sealed_at > *break_in.time - kStepErasureMargin) ||
                          (break_in.period && seal.period > *break_in.period);
  if (!protection_has_ended_ && unbroken_since_ && !seal.closes())
    report_.step_protected = {{*unbroken_since_, seal.end_seq() - 1}, seal.sealed_at};
}

void StepCheck::finish() {
  std::optional<StepProtection>& range = report_.step_protected;
  const auto spares_range = [&](const Finding& finding) { return spares(finding, range->records); };
  if (range && !std::ranges::all_of(report_.findings.list(), spares_range)) range.reset();
}

}  // namespace ratchetlog
