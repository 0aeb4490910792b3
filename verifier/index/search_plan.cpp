#include "verifier/index/search_plan.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "verifier/index/sifting.hpp"

namespace ratchetlog::indexing {
namespace {

bool touches(const Scope& scope, const Block& block) {
  return block.records() > 0 && scope.seqs.overlaps(block.seqs()) && scope.times.overlaps(block.times);
}

bool lies_within(const Scope& scope, const Block& block) {
  return scope.has(block.first_seq, block.times.first) && scope.has(block.end_seq - 1, block.times.last);
}

}  // namespace

SearchPlan::SearchPlan(const std::filesystem::path& index, Verification& verification, const Wanted& wanted,
                       Losses losses)
    : verification_(verification), index_(read_log_index(index, verification.log())) {
  if (verification.stores().empty()) return;
  for (const UnusableFile& file : index_.unusable) note_unusable(file.why);
  if (index_.parts.empty() && index_.unusable.empty()) {
    warnings_.push_back(
        fmt::format("{} holds no index of this log, so all of it is scanned. 'ratchetlog index' makes one.",
                    printable(index.string())));
  }
  const Coverage coverage = find_coverage(index_, verification, losses);
  records_in_stores_ = coverage.records_in_stores;
  if (coverage.conflict) {
    verification.add_finding(*coverage.conflict);
    warnings_.emplace_back(
        "The index is of another history of this log, or a longer one, so it is not used.");
  }

  const Query query(wanted);
  std::vector<std::optional<std::vector<MatchBounds>>> bounds(index_.parts.size());
  for (const PlacedBlock& each : coverage.blocks) {
    std::optional<std::vector<MatchBounds>>& of_part = bounds[each.part];
    try {
      if (!of_part) of_part = query.bounds_in(index_.parts[each.part]);
    } catch (const Error& error) {
      of_part.emplace();
      note_unusable(error.what());
    }
    if (!of_part->empty()) blocks_.push_back({each, (*of_part)[each.place]});
  }
}

void SearchPlan::note_unusable(const std::string& why) {
  warnings_.push_back(
      fmt::format("{}. What it covers is scanned instead, until that file is deleted and 'ratchetlog index' "
                  "is run again.",
                  printable(why)));
}

void SearchPlan::count(const Scope& scope, const std::vector<CountedTerms>& keys, CountsByValues& counts) {
  std::map<std::size_t, std::vector<PlannedBlock*>> by_part;
  for (PlannedBlock& each : blocks_) {
    // A redacted record has lost what it would be counted by.
    if (is_needed(each, scope) && lies_within(scope, *each.block) && each.block->redactions == 0 &&
        each.matches.at_least == each.matches.at_most)
      by_part[each.part].push_back(&each);
  }
  for (const auto& [number, countable] : by_part) {
    const Part& part = index_.parts[number];
    std::vector<std::int64_t> matches(part.header().blocks.size());
    for (const PlannedBlock* each : countable) matches[each->place] = each->matches.at_most;
    try {
      const BlockSet counted = count_in_part(part, keys, matches, counts);
      for (PlannedBlock* each : countable) each->is_counted = counted[each->place];
    } catch (const Error& error) {
      note_unusable(error.what());
    }
  }
}

bool SearchPlan::is_needed(const PlannedBlock& planned, const Scope& scope) {
  return !planned.is_counted && planned.matches.at_most > 0 && touches(scope, *planned.block);
}

Scope SearchPlan::narrow(Scope scope, const RecordPredicate& may_be_wanted) {
  if (blocks_.empty() || scope.after_seal) return scope;
  std::vector<const Block*> to_sift;
  for (const PlannedBlock& each : blocks_) {
    if (may_be_wanted && is_needed(each, scope) && is_worth_sifting(*each.block, each.matches.at_most))
      to_sift.push_back(each.block);
  }
  const SiftedBlocks sifted = sift(to_sift, verification_, may_be_wanted);

  const auto earlier = std::make_shared<EarlierCheck>();
  for (const PlannedBlock& each : blocks_) {
    const Block& block = *each.block;
    if (const auto found = sifted.find(&block); found != sifted.end()) {
      skip_all_but(*earlier, block.seals, found->second);
    } else if (!is_needed(each, scope)) {
      skip_block(*earlier, block);
    }
    if (scope.seqs.overlaps(block.seqs()))
      earlier->fingerprints.emplace_hint(earlier->fingerprints.end(), block.seals.last, block.fingerprint);
  }
  scope.earlier_check = earlier;
  return scope;
}

std::vector<std::string> SearchPlan::notes() const {
  const Scope& scope = verification_.request().scope;
  Unread ruled_out;
  bool ruled_out_redacted = false;
  Unread taken_on_trust;
  std::int64_t uncovered = records_in_stores_;
  for (const PlannedBlock& each : blocks_) {
    uncovered -= each.block->records();
    if (each.is_counted) taken_on_trust.add(*each.block);
    if (each.matches.at_most > 0 || !touches(scope, *each.block)) continue;
    ruled_out.add(*each.block);
    ruled_out_redacted = ruled_out_redacted || each.block->redactions != 0;
  }

  std::vector<std::string> notes = warnings_;
  if (taken_on_trust.records > 0) {
    notes.push_back(fmt::format("The index alone gave the count for {}, last checked at {} or since.",
                                counted(taken_on_trust.records, "record"),
                                format_for_people(taken_on_trust.checked_at)));
  }
  if (ruled_out.records > 0) {
    notes.push_back(fmt::format("The index ruled out {}, last checked at {} or since.{}",
                                counted(ruled_out.records, "record"), format_for_people(ruled_out.checked_at),
                                ruled_out_redacted ? " Some of them are redacted." : ""));
  }
  if (warnings_.empty() && uncovered > 0)
    notes.push_back(fmt::format("The index does not cover {}; that part is searched without it.",
                                counted(uncovered, "record")));
  return notes;
}

}  // namespace ratchetlog::indexing
