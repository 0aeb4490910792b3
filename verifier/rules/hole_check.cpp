#include "verifier/rules/hole_check.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

// Past this many, a further hole widens its neighbour.
constexpr std::size_t kMaxHolesListed = 10'000;
constexpr std::size_t kMaxArchivesPerHole = 1000;

RowSpan hull_of(RowSpan one, RowSpan other) {
  return {std::min(one.first, other.first), std::max(one.last, other.last)};
}

}  // namespace

void HoleCheck::add(const Seal& seal, bool is_pruned) {
  if (const auto records = RowSpan::between(before_.seq, seal.first_seq)) {
    RowSpan times = RowSpan::only(seal.closes() ? seal.sealed_at : seal.earliest);
    times = before_.time ? hull_of(times, RowSpan::only(*before_.time)) : RowSpan{.last = times.last};
    // A new run means that the clock may have gone back in between.
    if (seal.run >= before_.number && before_.deadline) times.last = std::max(times.last, *before_.deadline);
    const Hole hole{*records, {before_.number, seal.number - 1}, times};

    // The chain reports any other gap.
    const bool starts_slice = !has_seen_a_seal_ && request_.partial;
    if (is_pruned || starts_slice || seal.extensions.discontinuity) require_since(hole, seal.period);
    if (is_pruned && seal.number > before_.number) list(hole);
  } else if (seal.extensions.discontinuity && seal.period > before_.period && request_.records_since &&
             seal.sealed_at >= *request_.records_since) {
    // A store that was lost or put back uses its record numbers again.
    report_.findings.add({.fault = Fault::kMissing,
                          .why = fmt::format("{}: lost with a store, and not known to be older than {}",
                                             describe("period", {before_.period, seal.period - 1}),
                                             format_for_people(*request_.records_since)),
                          .period = before_.period});
  }
  before_ = {seal.number + 1, seal.end_seq(), seal.next_period(), seal.sealed_at,
             seal.closes() ? seal.deadline : before_.deadline};
  has_seen_a_seal_ = true;
  has_seen_records_ = has_seen_records_ || !seal.closes();
  if (seal.extensions.archive) check_archive(*seal.extensions.archive);
}

void HoleCheck::add_pruned_meanwhile(const Seal& seal) {
  const Hole hole{
      {seal.first_seq, seal.end_seq() - 1}, RowSpan::only(seal.number), {seal.earliest, seal.latest}};
  require_since(hole, seal.period);
  list(hole);
}

void HoleCheck::require_since(const Hole& hole, std::int64_t period) {
  if (!request_.records_since || hole.times.last < *request_.records_since) return;
  report_.findings.add(
      {Fault::kMissing,
       fmt::format("in none of the stores, and not known to be older than {}; pass the archives "
                   "that hold them",
                   format_for_people(*request_.records_since)),
       hole.records, std::nullopt, period});
}

void HoleCheck::list(Hole hole) {
  // A record is received a little before the seal that precedes its own.
  const Micros earliest =
      std::max(hole.times.first, RowSpan().first + Seal::kMaxLagInRun) - Seal::kMaxLagInRun;
  if (hole.seals.last <= scope_.after_seal || !scope_.seqs.overlaps(hole.records) ||
      !scope_.times.overlaps({earliest, hole.times.last})) {
    return;
  }
  report_.has_inner_hole = report_.has_inner_hole || has_seen_records_;

  // Reading backwards finds them out of order, and more than once.
  std::vector<Hole>& holes = report_.holes;
  auto first = std::ranges::lower_bound(holes, hole.records.first - 1, {},
                                        [](const Hole& each) { return each.records.last; });
  auto end = std::find_if(first, holes.end(),
                          [&](const Hole& each) { return each.records.first > hole.records.last + 1; });
  if (first == end && holes.size() < kMaxHolesListed) return void(holes.insert(first, std::move(hole)));
  if (first == end) first == holes.begin() ? ++end : --first;
  for (const Hole& each : std::span(first, end)) {
    hole.records = hull_of(hole.records, each.records);
    hole.seals = hull_of(hole.seals, each.seals);
    hole.times = hull_of(hole.times, each.times);
  }
  hole.archives = std::move(first->archives);
  *first = std::move(hole);
  holes.erase(first + 1, end);
}

// Anyone can make a slice that is just like a trimmed archive, so only its name says that a store is one.
void HoleCheck::check_archive(const ArchiveContents& sealed) {
  const std::string name = printable(sealed.file_name.substr(0, 255));
  const auto records = RowSpan::between(sealed.first_seq, sealed.end_seq);
  for (Hole& hole : report_.holes) {
    if (records && hole.records.overlaps(*records) && hole.archives.size() < kMaxArchivesPerHole &&
        std::ranges::count(hole.archives, name) == 0) {
      hole.archives.push_back(name);
    }
  }

  for (PinnedStore* pinned : pinned_stores_) {
    const auto& newest = pinned->end().newest_seal;
    if (pinned->source().path().filename() != sealed.file_name || !newest) continue;
    const auto oldest = pinned->source().read([](LogQueries& store) { return store.oldest_seal(); });
    if (!oldest || !oldest->sound || !newest->sound) continue;
    const auto report_trimmed = [&](std::optional<RowSpan> seals, std::optional<RowSpan> seqs) {
      if (seals)
        pinned->report(
            {Fault::kMissing, "the daemon put them in this archive, and they are gone", seqs, seals});
    };
    report_trimmed(RowSpan::between(sealed.first_seal, oldest->seal.number),
                   RowSpan::between(sealed.first_seq, oldest->seal.first_seq));
    report_trimmed(RowSpan::between(newest->seal.number + 1, sealed.last_seal + 1),
                   RowSpan::between(newest->seal.end_seq(), sealed.end_seq));
    // A later seal that announces the prune would excuse gaps in it.
    if (oldest->seal.number < sealed.first_seal || newest->seal.number > sealed.last_seal) {
      pinned->report(
          {Fault::kInserted, fmt::format("the daemon put only {} in this archive",
                                         describe("seal", {sealed.first_seal, sealed.last_seal}))});
    }
  }
}

}  // namespace ratchetlog
