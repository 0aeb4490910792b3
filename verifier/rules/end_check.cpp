#include "verifier/rules/end_check.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

std::string advice_on_side_files(PinnedStore& pinned) {
  const auto& tail = pinned.end().tail;
  const std::vector<std::string> absent = pinned.source().absent_side_files();
  if (!tail || tail->has_secret || absent.empty()) return {};
  return fmt::format(
      ". The store was in use and lacks {}{}: copy its side files with it, or make one file with "
      "'ratchetlogctl snapshot'",
      printable(absent.front()), absent.size() > 1 ? " and " + printable(absent.back()) : "");
}

Finding unproven_end(const char* subject, const Seal& last, const std::string& advice) {
  return {.fault = Fault::kTruncated,
          .why = fmt::format(
              "nothing proves that {} ended at {}, after {} records; later ones may have been cut off{}",
              subject, format_for_people(last.sealed_at), last.end_seq(), advice),
          .period = last.next_period()};
}

}  // namespace

std::set<std::int64_t> seals_at_ends(const std::vector<PinnedStore*>& pinned_stores) {
  const auto end_of = [](const PinnedStore* each) {
    return each->end().newest_seal ? each->end().newest_seal->seal.number : -1;
  };
  PinnedStore& longest = **std::ranges::max_element(pinned_stores, {}, end_of);
  const auto contradicts_longest = [&](const Seal& seal) {
    const auto row = longest.source().read([&](LogQueries& store) { return store.seal(seal.number); });
    return row && (row->seal.previous != seal.previous || row->seal.tail != seal.tail);
  };
  // Each stop reads every store, which with thousands of archives would take longer than a whole check.
  const bool stops_at_all = pinned_stores.size() <= OpenStores::kUsualLimit;
  std::set<std::int64_t> stops;
  for (const PinnedStore* pinned : pinned_stores) {
    const std::int64_t end = end_of(pinned);
    if (pinned == &longest || end < 0 || end >= kMaxOrdinal) continue;
    if (stops_at_all || pinned->claims_end() || contradicts_longest(pinned->end().newest_seal->seal))
      stops.insert({end, end + 1});
  }
  return stops;
}

void check_ends(const std::vector<PinnedStore*>& pinned_stores, const Seal& last, bool matters,
                const Request& request, Report& report) {
  const auto prover =
      std::ranges::find_if(pinned_stores, [&](const PinnedStore* each) { return each->opens_tail_of(last); });
  const bool reports_whole_log =
      prover == pinned_stores.end() && !request.partial && !request.is_shipped_copy;
  report.end_is_proven = prover != pinned_stores.end();
  report.end_proven_by = report.end_is_proven && pinned_stores.size() > 1 ? (*prover)->name() : "";

  if (request.is_shipped_copy && request.checkpoints.empty() && !request.not_before)
    report.notes.emplace_back(kShippedEndIsUnproven);

  std::string advice;
  for (PinnedStore* pinned : pinned_stores) {
    // The walk has reported a last seal that is not authentic.
    const auto& own = pinned->end().newest_seal;
    if (!pinned->claims_end() || !own || !own->sound || pinned->opens_tail_of(own->seal)) continue;
    report.end_is_proven = false;
    if (reports_whole_log && own->seal.number >= last.number) {
      if (advice.empty()) advice = advice_on_side_files(*pinned);
    } else if (matters && request.must_reach_present()) {
      pinned->report(unproven_end("this store", own->seal, advice_on_side_files(*pinned)));
    }
  }
  if (matters && reports_whole_log) report.findings.add(unproven_end("the log", last, advice));
}

}  // namespace ratchetlog
