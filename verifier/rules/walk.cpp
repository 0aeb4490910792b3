#include "verifier/rules/walk.hpp"

#include <map>

#include "schema/base/codecs.hpp"
#include "verifier/rules/arrival_check.hpp"
#include "verifier/rules/contents_check.hpp"
#include "verifier/rules/end_check.hpp"
#include "verifier/rules/freshness_check.hpp"
#include "verifier/rules/hole_check.hpp"
#include "verifier/rules/step_check.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxKeysListed = 1000;

class Walk {
 public:
  Walk(VerifyContext& context, const Scope& scope, const EntrySink& sink, const SealSink& seal_sink,
       const RecordPredicate& predicate)
      : context_(context),
        scope_(scope),
        sink_(sink),
        seal_sink_(seal_sink),
        selection_{scope, report_.break_in.time, sink != nullptr, predicate} {
    for (PinnedStore* pinned : context.pinned_stores) {
      contents_.try_emplace(pinned, *pinned);
      if (pinned->may_grow() || pinned->claims_end()) spanning_.push_back(pinned);
    }
  }

  void run() {
    const ProgressSink progress =
        request_.begin_progress && scope_.has_no_bounds()
            ? request_.begin_progress(static_cast<std::uint64_t>(last_seq().value_or(0)) + 1)
            : nullptr;
    for (std::optional<SealGroup> group = seals_.next(); group;) {
      const bool is_admitted = take(*group);
      if (request_.stops_at_first_finding && !is_admitted) chain_.finish(std::nullopt);
      if (request_.stops_at_first_finding && !report_.findings.empty()) return;
      for (SealCopy& copy : group->copies) copy.precheck.batch.reset();
      if (is_admitted) last_ = std::move(group);
      if (progress && last_) {
        progress(static_cast<std::uint64_t>(last_->seal().end_seq()),
                 static_cast<std::uint64_t>(report_.records()));
      }
      group = is_admitted ? leap() : std::nullopt;
      if (!group) group = seals_.next();
    }
    finish();
  }

 private:
  std::optional<std::int64_t> last_seq() const {
    std::optional<std::int64_t> last;
    for (const PinnedStore* pinned : context_.pinned_stores) last = std::max(last, pinned->end().last_seq);
    return last;
  }

  // Two seals cannot show what a thief with the key did between them. So once a break-in is known, the scope
  // is no reason to leap until a walk has seen every seal. Nor can they show that no record is absent.
  Scope reasons_to_leap() const {
    const bool needs_every_seal =
        report_.break_in.time || report_.break_in.period || request_.attesters || request_.records_since;
    if (needs_every_seal && !context_.has_walked_every_seal) return {.after_seal = scope_.after_seal};
    Scope reasons = scope_;
    if (context_.has_broken_chain) reasons.earlier_check.reset();
    return reasons;
  }

  // A check of what is new must see the last closing seal, or it could not tell that the end is overdue.
  bool passes_last_deadline(const Seal& seal) const {
    const auto ends_later = [&](const PinnedStore* pinned) {
      return pinned->end().newest_seal && pinned->end().newest_seal->seal.next_period() > seal.period;
    };
    return request_.scope.after_seal && !request_.partial &&
           std::ranges::none_of(context_.pinned_stores, ends_later);
  }

  std::optional<SealGroup> leap() {
    const Seal& last = last_->seal();
    const bool awaits_accepted_seal = !unseen_.empty() && prunes_.claimed_before() > 0;
    const bool is_out_of_bounds = reasons_.is_not_between(last, last);
    const EarlierCheck::Stretch* skipped = reasons_.skipped_around(last.number);
    const std::int64_t skipped_to = skipped != nullptr ? skipped->seals.last : 0;
    if (awaits_accepted_seal || (!is_out_of_bounds && skipped_to <= last.number + 1)) return std::nullopt;
    if (!ends_) ends_ = seals_at_ends(context_.pinned_stores);
    const auto stop = ends_->upper_bound(last.number);
    const std::int64_t next_end = stop != ends_->end() ? *stop : kMaxOrdinal;
    const auto may_reach = [&](const Seal& seal) {
      return (seal.number <= skipped_to || reasons_.is_not_between(last, seal)) &&
             !passes_last_deadline(seal) && seal.number <= next_end && freshness_.may_leap(last, seal) &&
             prunes_.may_leap(last, seal) && seal.period >= last.next_period() &&
             seal.first_seq >= last.end_seq();
    };
    std::optional<std::int64_t> aim = freshness_.next_number();
    if (!is_out_of_bounds) aim = std::min({aim.value_or(kMaxOrdinal), skipped_to, next_end});
    std::optional<SealGroup> group = seals_.leap(last, may_reach, aim);
    if (!group) return std::nullopt;
    has_leapt_ = true;
    chain_.leap_to(group->seal(), context_.misused_from);
    for (auto& each : contents_) each.second.pass_over_to(group->seal());
    const bool leaps_a_hole = group->number <= skipped_to && skipped->is_pruned;
    if (!leaps_a_hole) holes_.leap_to(group->seal());
    next_number_ = group->number;
    return group;
  }

  bool take(const SealGroup& group) {
    const Seal& seal = group.seal();
    const bool follows_gap = group.number != next_number_;
    if (group.authentic() && follows_gap && !is_pruned(seal)) prunes_.catch_up();
    const std::int64_t misuses = chain_.misuses();
    if (!group.authentic()) anchors_.add_rejected(group);
    if (group.authentic() && !anchors_.add(group)) chain_.note_misuse(seal);
    if (!chain_.admit(group)) {
      if (chain_.misuses() > misuses) arrivals_.note_misuse(group);
      return false;
    }
    next_number_ = group.number + 1;

    if (scope_.earlier_check && scope_.earlier_check->contradicts(seal)) {
      report_.findings.add({Fault::kFork, "signed, but not the seal that was there when it was indexed",
                            RowSpan::between(seal.first_seq, seal.end_seq()), RowSpan::only(seal.number),
                            seal.period});
    }
    list_signer(*group.key);
    holes_.add(seal, is_pruned(seal));
    check_for_removed_copies(group);
    freshness_.add(group);
    prunes_.add(group);
    steps_.add(group);
    if (chain_.misuses() > misuses) arrivals_.note_misuse(group);
    if (seal_sink_) seal_sink_(seal);
    chain_.grow_tree(group, check_copies(group));
    steps_.count_as_protected(seal);
    if (seal.closes() || steps_.has_accepted(group.hash())) unseen_.erase(group.hash());
    return true;
  }

  bool is_pruned(const Seal& seal) const { return seal.period < prunes_.claimed_before(); }

  void list_signer(const LogKey& key) {
    std::vector<KeyInUse>& keys = report_.keys;
    const auto place = std::ranges::lower_bound(keys, key.file().first_period(), {}, &KeyInUse::first_period);
    const bool is_listed = place != keys.end() && place->first_period == key.file().first_period();
    if (!is_listed && keys.size() < kMaxKeysListed) keys.insert(place, KeyInUse::of(key, false));
  }

  // Another store may hold the seal, but someone has still taken it out of this one.
  void check_for_removed_copies(const SealGroup& group) {
    const Seal& seal = group.seal();
    std::erase_if(spanning_, [&](const PinnedStore* pinned) {
      const auto& newest = pinned->end().newest_seal;
      return !pinned->may_grow() && (!newest || newest->seal.number < seal.number);
    });
    for (const SealCopy& copy : group.copies) {
      if (std::ranges::count(spanning_, copy.pinned) == 0) spanning_.push_back(copy.pinned);
    }
    for (PinnedStore* pinned : spanning_) {
      const auto& newest = pinned->end().newest_seal;
      const bool spans_it = newest && newest->seal.number > seal.number &&
                            ((request_.must_reach_present() && pinned->claims_beginning()) ||
                             contents_.at(pinned).has_held_a_seal());
      if (!spans_it || std::ranges::count(group.copies, pinned, &SealCopy::pinned) > 0) continue;
      if (!is_pruned(seal)) prunes_.catch_up();
      if (!seal.closes() && is_pruned(seal)) continue;
      pinned->report({Fault::kMissing, "gone from this store, though another holds it",
                      RowSpan::between(seal.first_seq, seal.end_seq()), RowSpan::only(seal.number),
                      seal.period});
    }
  }

  // Every store's records are checked, but only the first store's are counted and shown.
  std::optional<merkle::Range> check_copies(const SealGroup& group) {
    std::optional<merkle::Range> range;
    bool is_shown = false;
    std::set<std::int64_t> listed;
    for (const SealCopy& copy : group.copies) {
      const SealRow& row = copy.hash ? copy.row : group.copies.front().row;
      ContentsCheck& contents = contents_.at(copy.pinned);
      contents.check_unsealed(row.seal.first_seq - 1, chain_.explained_gap(), unsealed_);
      contents.add(row, *group.key, is_pruned(row.seal));
      if (!scope_.reads_records || !scope_.touches(row.seal)) continue;
      if (!is_shown)
        rests_on_arrival_ =
            trust_without_arrival(row.seal, 0) != Trust::kTrusted && arrivals_.trusts(row.seal);

      if (const std::optional<IntactBatch>& intact = copy.precheck.batch; intact && copy.hash) {
        if (std::exchange(is_shown, true)) continue;
        emit(*intact, row.seal);
        if (copy.hash == group.hash()) range = intact->range;
        continue;
      }
      const std::optional<SealedBatch> batch = read_batch(*copy.pinned, {row.seal, {}, copy.row.attachments});
      if (!batch) continue;
      const bool shows = !std::exchange(is_shown, true);
      auto found =
          check_batch(*copy.pinned, *batch, given_keys_.officers_for(row.seal.period),
                      [&](const RecordRow& each, bool vouched, const Redaction* order) {
                        if (vouched && order != nullptr && listed.insert(each.seq).second) list(*order);
                        if (shows)
                          emit({each.seq, row.seal.period,
                                vouched ? trust_of(row.seal, each.record.received_at) : Trust::kTampered,
                                each.record, order});
                      });
      if (shows && copy.hash == group.hash()) range = std::move(found);
    }
    if (!is_shown && scope_.reads_records && scope_.touches(group.seal()))
      holes_.add_pruned_meanwhile(group.seal());
    return range;
  }

  std::optional<SealedBatch> read_batch(PinnedStore& pinned, const SealRow& row) {
    auto batch = pinned.source().read([&](LogQueries& store) { return store.batch(row); });
    if (batch) return batch;
    prunes_.catch_up();
    return row.seal.period < pinned.pruned_before() ? std::nullopt : std::optional(SealedBatch{row});
  }

  // For the batch that is being shown.
  Trust trust_of(const Seal& seal, Micros received_at) const {
    return rests_on_arrival_ ? Trust::kTrusted : trust_without_arrival(seal, received_at);
  }

  Trust trust_without_arrival(const Seal& seal, Micros received_at) const {
    const Trust trust = trust_of_entry(report_.break_in, context_.trusted, seal.period, received_at);
    const bool is_doubted =
        chain_.key_was_misused(seal.period) || context_.anchors.doubted().contains(seal.number);
    return trust == Trust::kTrusted && is_doubted ? Trust::kSuspect : trust;
  }

  void list(const Redaction& order) {
    if (!scope_.seqs.contains(order.seq)) return;
    ++report_.redacted;
    if (report_.redactions.size() < Report::kMaxRedactionsListed) report_.redactions.push_back(order);
  }

  // A redacted record has lost its time, so it shows wherever its batch might.
  void emit(const Entry& entry) {
    if (!scope_.has(entry.seq, entry.redacted != nullptr ? scope_.times.first : entry.record.received_at))
      return;
    report_.tally(entry.trust).add(entry.seq, entry.record.received_at);
    if (rests_on_arrival_ && entry.trust == Trust::kTrusted) ++report_.trusted_by_arrival;
    if (sink_) sink_(entry);
  }

  void emit(const IntactBatch& batch, const Seal& seal) {
    for (const Tally& tally : batch.tallies) {
      if (tally.count > 0) report_.tally(trust_of(seal, tally.earliest)).add(tally);
      if (rests_on_arrival_) report_.trusted_by_arrival += tally.count;
    }
    for (const RecordRow& row : batch.wanted)
      sink_({row.seq, seal.period, trust_of(seal, row.record.received_at), row.record});
  }

  void finish() {
    report_.findings.settle();
    chain_.finish(last_seq());
    for (PinnedStore* pinned : context_.pinned_stores) {
      ContentsCheck& contents = contents_.at(pinned);
      contents.check_unsealed(pinned->end().last_seq.value_or(RowSpan().last), chain_.explained_gap(),
                              unsealed_);
      const bool is_bare =
          scope_.is_whole() ? !contents.has_held_a_seal() : !last_ || !pinned->end().newest_seal;
      if (is_bare && (report_.findings.empty() || !pinned->end().last_seq)) {
        pinned->report({Fault::kMissing, "the store holds no authentic seal, and even a new log has some"});
      }
    }
    if (last_) freshness_.finish(*last_);
    anchors_.finish();
    prunes_.finish(context_.trusted);
    if (scope_.is_whole()) {
      for (const Digest& hash : unseen_) {
        report_.not_checked.push_back(
            fmt::format("No closing seal has the hash {}, so accepting it had no effect.", to_hex(hash)));
      }
    }
    if (last_) check_end(last_->seal());
    steps_.finish();
    if (!has_leapt_ && report_.findings.empty()) context_.has_walked_every_seal = true;
    context_.misused_from = chain_.misused_from();
  }

  void check_end(const Seal& last) {
    // After other findings, spare rows are only their echo.
    if (report_.findings.empty() && scope_.is_whole()) {
      for (PinnedStore* pinned : context_.pinned_stores) contents_.at(pinned).check_for_spare_rows();
    }
    report_.newest = Checkpoint{report_.log_name, last, last_->copies.front().row.signature};
    check_ends(context_.pinned_stores, last, scope_.seqs.last >= last.end_seq(), request_, report_);
  }

  VerifyContext& context_;
  const Request& request_ = context_.request;
  Report& report_ = context_.report;
  const Scope& scope_;
  const EntrySink& sink_;
  const SealSink& seal_sink_;
  const RecordSelection selection_;
  const RowVisitor unsealed_ = [this](const RecordRow& row, bool, const Redaction*) {
    emit({row.seq, std::nullopt, Trust::kTampered, row.record});
  };
  PruneCheck prunes_{context_.pinned_stores, request_, report_};
  ChainCheck chain_{request_, prunes_, report_};
  const KeySuccession given_keys_{context_.keys, context_.registry};
  AnchorCheck anchors_{request_, given_keys_, context_.trusted, context_.anchors, report_};
  FreshnessCheck freshness_{request_, context_.keys, chain_, anchors_, report_};
  StepCheck steps_{request_, scope_, context_.trusted, chain_, report_};
  HoleCheck holes_{context_.pinned_stores, request_, scope_, report_};
  ArrivalCheck arrivals_{request_, report_.break_in, context_.anchors};
  SealStream seals_{context_.pinned_stores,
                    given_keys_,
                    SealStream::Wanted::kAllSeals,
                    {&context_.workers, &context_.registry, &selection_}};
  std::map<const PinnedStore*, ContentsCheck> contents_;
  std::vector<PinnedStore*> spanning_;  // All but the segments that the walk has not reached, or has passed.
  std::set<Digest> unseen_ = request_.accepted;
  std::optional<SealGroup> last_;
  std::int64_t next_number_ = 0;
  const Scope reasons_ = reasons_to_leap();
  std::optional<std::set<std::int64_t>> ends_;
  bool has_leapt_ = false;
  bool rests_on_arrival_ = false;
};

}  // namespace

void walk(VerifyContext& context, const Scope& scope, const EntrySink& sink, const SealSink& seal_sink,
          const RecordPredicate& predicate) {
  Report& report = context.report;
  report.extent.reset();
  report.step_protected.reset();
  report.periods = 0;
  report.prunes.clear();
  report.is_of_a_part = !scope.is_whole();
  Walk(context, scope, sink, seal_sink, predicate).run();
}

}  // namespace ratchetlog
