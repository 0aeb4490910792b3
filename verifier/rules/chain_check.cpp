#include "verifier/rules/chain_check.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

Finding about(const Seal& seal, Fault fault, std::string why) {
  return {fault, std::move(why), RowSpan::between(seal.first_seq, seal.end_seq()), RowSpan::only(seal.number),
          seal.period};
}

const char* why_not_authentic(const SealCopy& copy) {
  return copy.row.sound ? "the signature does not match" : "the seal is malformed";
}

}  // namespace

ChainCheck::ChainCheck(const Request& request, const PruneCheck& prunes, Report& report)
    : request_(request), prunes_(prunes), report_(report) {}

void ChainCheck::leap_to(const Seal& seal, std::int64_t misused_from) {
  misused_from_ = std::min(misused_from_, misused_from);
  position_ = {seal.number, seal.period, seal.first_seq, seal.previous, seal.run, seal.sealed_at};
  tree_.reset();
  deadline_is_known_ = false;
}

bool ChainCheck::admit(const SealGroup& group) {
  if (!group.authentic()) {
    reject_forgery(group.copies.front());
    return false;
  }
  const Seal& seal = group.seal();
  const PublicKeyFile& signer = group.key->file();
  if (signer.is_fresh() && last_period_ < signer.first_period()) misused_from_ = kMaxOrdinal;
  return_from_skip(seal);

  const Link link = link_between(position_, seal, signer);
  if (link == Link::kGoesBack) {
    note_misuse(seal);
    reject(group.number, Fault::kBadSeal,
           "signed, but reopens a closed period or seals records a second time");
    return false;
  }
  check_other_copies(group);
  check_link(group, link);

  if (seal.kind == SealKind::kMessages && deadline_is_known_ &&
      !(report_.extent && report_.extent->next_due)) {
    report_misuse(Fault::kBadSeal,
                  "signed, but holds messages in a period for which no deadline was announced", seal);
  }
  if (link == Link::kUnbroken && seal.run != seal.number &&
      (seal.run != position_.run || !position_.continues_run(seal))) {
    report_misuse(Fault::kBadSeal, "signed, but hides a jump in time, which would mislead a search", seal);
  }
  if (!seal.extensions.understood()) {
    report_.findings.add(
        about(seal, Fault::kBadSeal, "uses a feature unknown to this version; upgrade ratchetlog"));
  }
  if (group.bad_successor) report_.findings.add(about(seal, Fault::kWrongKey, *group.bad_successor));
  advance(group);
  return true;
}

// A thief's seal planted in old history must not put the honest seals after it in the wrong.
void ChainCheck::return_from_skip(const Seal& seal) {
  if (!before_skip_ || key_was_misused(seal.period)) return;
  if (seal.period < before_skip_->period || seal.first_seq < position_.seq) return;
  position_ = *std::exchange(before_skip_, std::nullopt);
}

void ChainCheck::report_misuse(Fault fault, std::string why, const Seal& seal) {
  note_misuse(seal);
  report_.findings.add(about(seal, fault, std::move(why)));
}

// Rejected seals are reported together once the next good one shows which records they covered.
void ChainCheck::reject(std::int64_t number, Fault fault, std::string why) {
  if (!rejected_) rejected_ = {fault, std::move(why), RowSpan::only(number), 0};
  rejected_->numbers.last = number;
  if (number >= position_.number) ++rejected_->count;
}

void ChainCheck::reject_forgery(const SealCopy& copy) {
  const std::int64_t number = copy.row.seal.number;
  if (!rejected_ && copy.row.sound && key_lookups_left_ > 0) {
    --key_lookups_left_;
    const auto claimed = copy.pinned->claimed_key(copy.row.seal.period);
    const auto is_given = [&](const LogKeyPtr& key) { return key->identity() == claimed->identity(); };
    const auto is_earlier = [&](const LogKeyPtr& key) {
      return key->file().first_period() <= copy.row.seal.period;
    };
    if (claimed && claimed->identity() != copy.row.seal.key &&
        std::ranges::none_of(request_.keys, is_given)) {
      const char* advice = std::ranges::none_of(request_.keys, is_earlier)
                               ? "pass the log's first key too"
                               : "if it is yours, pass its file too";
      return reject(number, Fault::kWrongKey,
                    fmt::format("the store names key {} here, and no key given vouches for that one; {}",
                                claimed->fingerprint(), advice));
    }
  }
  reject(number, Fault::kBadSeal, why_not_authentic(copy));
}

void ChainCheck::check_other_copies(const SealGroup& group) {
  for (const SealCopy& copy : std::span(group.copies).subspan(1)) {
    if (!copy.hash) {
      copy.pinned->report(about(group.seal(), Fault::kBadSeal, why_not_authentic(copy)));
    } else if (copy.hash != group.hash()) {
      note_misuse(copy.row.seal);
      copy.pinned->report(
          about(copy.row.seal, Fault::kFork, "signed, but another store holds a different seal"));
    }
  }
}

void ChainCheck::check_link(const SealGroup& group, Link link) {
  const Seal& seal = group.seal();
  const auto absent = RowSpan::between(position_.number, seal.number);
  const auto unclosed = RowSpan::between(position_.period, seal.period);
  const bool is_first = !last_period_;
  // A lost key, or a store that was put back, leaves a period that honestly never closed.
  const PublicKeyFile& signer = group.key->file();
  const bool may_be_unclosed =
      link == Link::kDiscontinuity ||
      (signer.is_fresh() && seal.period == signer.first_period() && seal.period == position_.period + 1);
  const bool is_pruned = (!unclosed || may_be_unclosed) && seal.period < prunes_.claimed_before();
  const bool starts_new_store =
      is_first && seal.follows_damaged_store() && request_.accepted.contains(group.hash());
  const bool starts_slice = is_first && (request_.partial || starts_new_store) && absent;
  if (starts_new_store && absent) {
    report_.notes.push_back(
        fmt::format("The log before seal {} is in a damaged store, which was not given.", seal.number));
  }
  if (is_first) report_.starts_at_beginning = !unclosed && (!absent || is_pruned);
  if (link != Link::kUnbroken) tree_.reset();
  if (unclosed) deadline_is_known_ = false;

  if (starts_slice || (is_pruned && !rejected_)) {
    report_gap(std::nullopt, std::nullopt);
  } else {
    report_gap(absent, absent ? RowSpan::between(position_.seq, seal.first_seq) : std::nullopt);
  }
  const auto report_unclosed = [&](const char* why) {
    report_.findings.add({.fault = Fault::kPeriodGap,
                          .why = fmt::format("{}: {}", describe("period", *unclosed), why),
                          .period = unclosed->first});
  };

  switch (link) {
    case Link::kAfterAbsentSeals:
      if (unclosed && !starts_slice && !is_pruned) report_unclosed("no authentic closing seal");
      // Otherwise a thief could skip a number to shed the step key, and leave no hole to show for it.
      if (is_pruned && !starts_slice && !unclosed &&
          seal.first_seq - position_.seq < seal.number - position_.number)
        report_misuse(Fault::kBadSeal, "signed, but skips seal numbers that no pruned batch can have had",
                      seal);
      break;
    case Link::kDiscontinuity:
      if (request_.accepts_discontinuities || request_.accepted.contains(group.hash())) break;
      report_.findings.add(
          about(seal, Fault::kDiscontinuity,
                fmt::format("starting at {}, the daemon found that {}; if you know why, and that no intruder "
                            "had been there yet, pass --accept {}",
                            format_for_people(seal.sealed_at),
                            printable(seal.extensions.discontinuity->substr(0, 300)), to_hex(group.hash()))));
      break;
    case Link::kSkipsPeriods:
      // A slice cannot tell that from a discontinuity before its start.
      if (starts_slice) break;
      note_misuse(seal);
      if (!before_skip_) before_skip_ = position_;
      report_unclosed("never closed, yet a later key carries on: the log was cut or signed anew");
      break;
    case Link::kSkipsRecords: report_misuse(Fault::kBadSeal, "signed, but skips record numbers", seal); break;
    case Link::kForked:
      report_misuse(Fault::kFork, "signed, but follows another seal than the one before it", seal);
      break;
    case Link::kUnbroken:
    case Link::kGoesBack: break;
  }
}

void ChainCheck::report_gap(std::optional<RowSpan> numbers, std::optional<RowSpan> records) {
  explained_gap_ = records;
  const std::int64_t present = rejected_ ? rejected_->count : 0;
  const auto period = numbers ? std::optional(position_.period) : std::nullopt;
  if (rejected_)
    report_.findings.add({rejected_->fault, rejected_->why, records, rejected_->numbers, period});
  if (numbers && present <= numbers->last - numbers->first) {
    report_.findings.add({Fault::kMissing, "seals are gone from the store", records, numbers, period});
  }
  rejected_.reset();
}

void ChainCheck::advance(const SealGroup& group) {
  const Seal& seal = group.seal();
  position_ = ChainPosition::after(seal, group.hash());
  if (std::exchange(last_period_, seal.period) != seal.period) ++report_.periods;

  Extent& extent =
      report_.extent ? *report_.extent : report_.extent.emplace(Extent{.begins_at = seal.sealed_at});
  extent.ends_at = seal.sealed_at;
  extent.stopped = seal.stops();
  if (seal.closes() || !deadline_is_known_) extent.set_deadline(seal.deadline, request_.now);
  if (seal.closes()) deadline_is_known_ = true;
}

void ChainCheck::grow_tree(const SealGroup& group, const std::optional<merkle::Range>& batch) {
  const Seal& seal = group.seal();
  if (!seal.closes() && !batch) tree_.reset();
  if (tree_ && batch) tree_->append(*batch);
  if (tree_ && tree_->root() != seal.root) {
    report_misuse(Fault::kFork, "signed, but its tree does not extend the one before it", seal);
    tree_.reset();
  }
  check_frontiers(group);
}

// A frontier that gives the signed root lets the tree be picked up again after damage.
void ChainCheck::check_frontiers(const SealGroup& group) {
  const Seal& seal = group.seal();
  for (const SealCopy& copy : group.copies) {
    if (copy.hash != group.hash()) continue;
    const SealAttachments& stored = copy.row.attachments;
    bool sound =
        stored.sound && !(seal.closes() && (stored.seed || !stored.salts.empty() || !stored.leaves.empty()));
    if (seal.keeps_frontier || !stored.frontier.empty()) {
      auto frontier = merkle::Range::frontier(static_cast<std::uint64_t>(seal.end_seq()), stored.frontier);
      if (frontier && frontier->root() == seal.root) {
        tree_ = std::move(frontier);
      } else {
        sound = false;
      }
    }
    if (sound) continue;
    copy.pinned->report({Fault::kBadSeal, "the hashes kept beside the seal were changed", std::nullopt,
                         RowSpan::only(seal.number), seal.period});
  }
}

void ChainCheck::finish(std::optional<std::int64_t> last_seq) {
  const bool covers_records = rejected_ && last_seq >= position_.seq;
  report_gap(std::nullopt, covers_records ? std::optional(RowSpan{position_.seq, *last_seq}) : std::nullopt);
}

}  // namespace ratchetlog
