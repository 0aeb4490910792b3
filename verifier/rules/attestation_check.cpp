#include "verifier/rules/attestation_check.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/source/stored_tree.hpp"
#include "verifier/rules/attest/attester_set.hpp"
#include "verifier/rules/trust/vouching.hpp"

namespace ratchetlog {
namespace {

// How long the parties have to vouch for the period that a running daemon closed last.
constexpr Micros kTimeToAnswer = 10 * kSecond;

// Asks the stores that hold this very seal, until one has an answer.
template <typename Query>
auto ask_copies(const SealGroup& group, Query query) {
  decltype(query(std::declval<LogQueries&>(), group.copies.front().row)) answer;
  for (const SealCopy& copy : group.copies) {
    if (answer || copy.hash != group.hash()) continue;
    answer = copy.pinned->source().read([&](LogQueries& store) { return query(store, copy.row); });
  }
  return answer;
}

class AttestationCheck {
 public:
  AttestationCheck(const Request& request, Anchors& anchors, Report& report)
      : attesters_(*request.attesters),
        break_in_(request.break_in.time),
        requires_vouching_(request.requires_vouching),
        now_(request.now),
        anchors_(anchors),
        report_(report),
        ahead_(attesters_.given),
        vouching_(attesters_.parties.size(), attesters_.quorum),
        vouching_at_any_time_(vouching_),
        has_vouched_(attesters_.parties.size()),
        waiting_(attesters_.parties.size()) {
    report.attested.quorum = attesters_.quorum;
    for (const Party& party : attesters_.parties) report.attested.parties.push_back({party.name});
    for (const GivenCheckpoint& given : ahead_) {
      if (given.log_name != report.log_name)
        throw Error("{}: is of another log, '{}'", given.path, given.log_name);
    }
  }

  void add(const SealGroup& group) {
    const Seal& seal = group.seal();
    follow_tree(group);
    pass_given_below(seal);
    last_ = seal;
    records_ += seal.count;
    if (!seal.closes()) return;
    closed_before_ = std::exchange(closed_, {records_, seal.end_seq(), seal.stops() ? 0 : seal.sealed_at});
    for (const SealCopy& copy : group.copies) {
      if (copy.hash == group.hash()) read_attestations(copy);
    }
  }

  TrustedPeriods finish() {
    end_run();
    report_.attested.records = vouching_.records();
    report_.attested.end_seq = vouching_.end_seq();
    check_coverage();
    if (foreign_stamp_) {
      report_.notes.push_back(fmt::format(
          "Time stamps that do not verify under the roots given were not used ({}).", *foreign_stamp_));
    }
    for (const GivenCheckpoint& given : ahead_) {
      if (given.has_seal || !last_ || size_of(given) <= last_->end_seq()) continue;
      report_.findings.add(
          {Fault::kRollback,
           fmt::format("the log ends at {}, before {}", format_for_people(last_->sealed_at), name_of(given)),
           RowSpan::between(last_->end_seq(), size_of(given)), std::nullopt, last_->next_period()});
      note_conflict(last_->number + 1);
    }
    return vouching_.periods();
  }

 private:
  static std::int64_t size_of(const GivenCheckpoint& given) {
    return static_cast<std::int64_t>(given.head.size);
  }
  static std::string name_of(const GivenCheckpoint& given) {
    return fmt::format("the cosigned checkpoint {} ({} records)", printable(given.path), given.head.size);
  }

  // Given a break-in time, only what the witnesses vouched for is trusted anyway.
  void note_conflict(std::int64_t seal) {
    if (!break_in_ && !anchors_.conflict_with_witness) anchors_.conflict_with_witness = seal;
  }

  void check_coverage() {
    for (std::size_t party = 0; party < has_vouched_.size(); ++party) {
      if (has_vouched_[party]) continue;
      report_.not_checked.push_back(fmt::format("Nothing in the stores or checkpoints is vouched for by {}.",
                                                attesters_.parties[party].name));
    }
    const Vouching& vouched = vouching_at_any_time_;
    if (!requires_vouching_ || vouched.records() >= closed_.records) return;
    const bool has_just_closed =
        closed_.while_running_at > now_ - kTimeToAnswer && closed_.while_running_at <= now_ + kTimeToAnswer;
    if (has_just_closed && vouched.records() >= closed_before_.records) {
      return void(report_.not_checked.emplace_back(
          "The last period has only just closed, and is not vouched for yet."));
    }
    report_.findings.add({Fault::kUnvouched,
                          fmt::format("the quorum vouches for {} of the {} records in closed periods",
                                      vouched.records(), closed_.records),
                          RowSpan::between(vouched.end_seq(), closed_.end_seq)});
  }

  void end_run() {
    vouching_.end_run();
    vouching_at_any_time_.end_run();
    std::ranges::fill(waiting_, std::nullopt);
  }

  // Where a run starts, any frontier will do: a false one leads to no root that anyone vouched for.
  void follow_tree(const SealGroup& group) {
    const Seal& seal = group.seal();
    const auto first_seq = static_cast<std::uint64_t>(seal.first_seq);
    if (!tree_ || tree_->end() != first_seq) {
      end_run();
      tree_ = seal.closes() ? std::nullopt : ask_copies(group, [](LogQueries& store, const SealRow& row) {
        return frontier_before_batch(store, row.seal);
      });
    }
    if (tree_ && !seal.closes()) {
      const auto leaves =
          ask_copies(group, [](LogQueries& store, const SealRow& row) { return store.leaves(row); });
      leaves ? tree_->append(merkle::Range::of_leaves(first_seq, *leaves)) : tree_.reset();
    }
    vouching_.add(seal);
    vouching_at_any_time_.add(seal);
    for (std::optional<Waiting>& oldest : waiting_) {
      if (!seal.closes() && (!oldest || seal.earliest < oldest->since))
        oldest = {seal.earliest, seal.first_seq};
    }
    if (tree_ && tree_->root() == seal.root) return;

    end_run();
    tree_.reset();
    for (const SealCopy& copy : group.copies) {
      auto kept =
          merkle::Range::frontier(static_cast<std::uint64_t>(seal.end_seq()), copy.row.attachments.frontier);
      if (kept && kept->root() == seal.root) tree_ = std::move(kept);
    }
  }

  // Checkpoints with a seal are compared by that, elsewhere.
  void pass_given_below(const Seal& seal) {
    const std::int64_t known_size = last_ ? last_->end_seq() : -1;
    for (const GivenCheckpoint& given : ahead_) {
      const std::int64_t size = size_of(given);
      if (size > seal.end_seq()) break;
      if (given.has_seal || size <= known_size) continue;
      // The daemon publishes only the trees of seals.
      if (size == seal.end_seq() ? given.head.root != seal.root : size > seal.first_seq) {
        report_.findings.add({Fault::kFork, "by here the log differs from " + name_of(given),
                              RowSpan::between(seal.first_seq, seal.end_seq()), RowSpan::only(seal.number),
                              seal.period});
        note_conflict(seal.number);
      } else if (size == seal.end_seq()) {
        anchors_.match(seal.number);
      } else {
        report_.not_checked.push_back(
            fmt::format("The stores lack the seal of {}, so it was not compared.", name_of(given)));
      }
    }
    while (!ahead_.empty() && size_of(ahead_.front()) < seal.end_seq()) ahead_ = ahead_.subspan(1);
  }

  void read_attestations(const SealCopy& copy) {
    const Seal& seal = copy.row.seal;
    const Digest imprint = stamp_imprint({report_.log_name, seal, copy.row.signature});
    const merkle::TreeHead head{static_cast<std::uint64_t>(seal.end_seq()), seal.root};
    for (const GivenCheckpoint& given : ahead_) {
      if (given.head.size != head.size) break;
      for (const Vouch& vouch : given.vouches) {
        if (given.head.root == head.root && vouch.imprint.value_or(imprint) == imprint) count(vouch, seal);
      }
    }

    const Buffer stored =
        copy.pinned->source().read([&](LogQueries& store) { return store.attestations(seal.number); });
    const auto lines = SignatureLine::parse_all(text_of(stored));
    Attestations attested_by = lines ? attesters_.examine(head_text(report_.log_name, head), *lines)
                                     : Attestations{.fault = "they are malformed"};
    for (const Vouch& vouch : attested_by.vouches) {
      if (vouch.imprint.value_or(imprint) == imprint) {
        count(vouch, seal);
      } else {
        attested_by.fault = "a time stamp is of another checkpoint";
      }
    }
    if (attested_by.foreign_stamp) foreign_stamp_ = attested_by.foreign_stamp;
    if (!attested_by.fault) return;
    copy.pinned->report({Fault::kBadSeal,
                         "the attestations beside the seal are not its own: " + *attested_by.fault,
                         std::nullopt, RowSpan::only(seal.number), seal.period});
  }

  // The margin covers the fraction of a second that cosignatures and stamps leave out.
  void count(const Vouch& vouch, const Seal& seal) {
    has_vouched_.at(vouch.party) = true;
    vouching_at_any_time_.vouch(vouch.party);
    if (break_in_ && vouch.time >= *break_in_ - kErasureMargin) return;
    vouching_.vouch(vouch.party);
    Attested::PartyReach& reach = report_.attested.parties.at(vouch.party);
    reach.end_seq = std::max(reach.end_seq, seal.end_seq());
    reach.last_at = std::max(reach.last_at.value_or(vouch.time), vouch.time);
    const std::optional<Waiting> oldest = std::exchange(waiting_.at(vouch.party), std::nullopt);
    const Micros wait =
        oldest ? vouch.time - std::clamp<Micros>(oldest->since, 0, std::max<Micros>(vouch.time, 0)) : 0;
    if (wait <= reach.longest_wait) return;
    reach.longest_wait = wait;
    reach.longest_wait_from_seq = oldest->first_seq;
  }

  // Of the batches that a party has yet to vouch for, the one that claims the earliest time.
  struct Waiting {
    Micros since;
    std::int64_t first_seq;
  };

  // The stores' records, up to the last closing seal.
  struct Closed {
    std::int64_t records = 0;
    std::int64_t end_seq = 0;
    Micros while_running_at = 0;  // When it closed, unless the daemon stopped there.
  };

  const Attesters& attesters_;
  std::optional<Micros> break_in_;
  bool requires_vouching_;
  Micros now_;
  Anchors& anchors_;
  Report& report_;
  std::span<const GivenCheckpoint> ahead_;  // Those that are no smaller than the tree so far.
  Vouching vouching_;
  Vouching vouching_at_any_time_;
  std::vector<bool> has_vouched_;
  std::int64_t records_ = 0;
  Closed closed_;
  Closed closed_before_;
  std::vector<std::optional<Waiting>> waiting_;
  std::optional<merkle::Range> tree_;
  std::optional<Seal> last_;
  std::optional<std::string> foreign_stamp_;
};

}  // namespace

TrustedPeriods check_attestations(SealStream seals, const Request& request, Anchors& anchors,
                                  Report& report) {
  AttestationCheck check(request, anchors, report);
  while (const auto group = seals.next()) {
    if (group->authentic()) check.add(*group);
  }
  if (request.break_in.time) {
    report.notes.emplace_back(
        "Only what was vouched for before the break-in is trusted. That assumes nothing of the host, and of "
        "each quorum only that one of its members gave the true time.");
  }
  return check.finish();
}

}  // namespace ratchetlog
