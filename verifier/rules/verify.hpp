// The entry to the rules: sources, keys and a clock go in, and a Report comes out. Nothing in this folder
// opens a file or prints, so the verifier, the archive check and the mirror all reach the same verdict.
#pragma once

#include <deque>

#include "verifier/rules/structure_check.hpp"
#include "verifier/rules/walk.hpp"

namespace ratchetlog {

// Checks the stores as one log, in memory that does not grow with it, and hands every entry of the request's
// scope to `sink` as it goes. Throws Error only when it cannot check at all.
Report verify(const Request& request, const sign::Registry& registry, const EntrySink& sink = {},
              const SealSink& seal_sink = {});

// The same in steps, for reading backwards and for following a live log. All of them add to one report.
class Verification {
 public:
  // Both must outlive this.
  Verification(const Request& request, const sign::Registry& registry);
  Verification(const Verification&) = delete;
  Verification& operator=(const Verification&) = delete;

  // Requires a scope within the request's.
  void check(const Scope& scope, const EntrySink& sink, const SealSink& seal_sink = {},
             const RecordPredicate& predicate = {});

  // Checks a scope that was checked before, for its entries. The report gains only findings that are new.
  void read_again(const Scope& scope, const EntrySink& sink);

  // A cheap look that takes every signature on trust, and leaves no trace in the report. The labels that it
  // hands out mean nothing.
  Findings preview(const Scope& scope, const EntrySink& sink, const SealSink& seal_sink = {},
                   const RecordPredicate& predicate = {});

  // For a caller that knows of the log from elsewhere, and compares the stores with that.
  const Digest& log() const { return context_.report.log; }
  const std::vector<PinnedStore*>& stores() { return context_.pinned_stores; }
  const Request& request() const { return context_.request; }
  void add_finding(Finding finding) { context_.report.findings.add(std::move(finding)); }

  // Whether a live store has moved on. The next check() then reaches its new end.
  bool follow_ends();

  // What the stores claim; nothing if they hold no record.
  std::optional<RowSpan> seqs();

  const Findings& findings() const { return context_.report.findings; }
  const std::optional<Checkpoint>& newest() const { return context_.report.newest; }
  Report report();

 private:
  void choose_log();
  void choose_stores();
  void settle_break_in();
  void look_ahead_for_forks(Scope scope);
  Report walk_into_scratch_report(const Scope& scope, const EntrySink& sink = {},
                                  const SealSink& seal_sink = {}, const RecordPredicate& predicate = {});

  VerifyContext context_;
  OpenStores open_stores_{context_.request.most_open_stores};
  std::deque<PinnedStore> opened_;
  std::deque<StructureCheck> structure_checks_;
};

}  // namespace ratchetlog
