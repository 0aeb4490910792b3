#include "verifier/index/coverage.hpp"

#include <map>

#include "schema/base/calendar.hpp"

namespace ratchetlog::indexing {
namespace {

// Numbers, kept as runs.
class SpanSet {
 public:
  // Give them by rising first number.
  void add(RowSpan span) {
    if (spans_.empty() || span.first - 1 > spans_.back().last) spans_.push_back(span);
    spans_.back().last = std::max(spans_.back().last, span.last);
  }

  bool covers(RowSpan span) const {
    const auto found = std::ranges::lower_bound(spans_, span.last, {}, &RowSpan::last);
    return found != spans_.end() && found->first <= span.first;
  }

  bool overlaps(RowSpan span) const {
    const auto found = std::ranges::lower_bound(spans_, span.first, {}, &RowSpan::last);
    return found != spans_.end() && found->overlaps(span);
  }

  std::int64_t size() const {
    std::int64_t sum = 0;
    for (const RowSpan span : spans_) sum += std::max<std::int64_t>(span.last - span.first + 1, 0);
    return sum;
  }

 private:
  std::vector<RowSpan> spans_;
};

// What the stores claim to hold.
class Holdings {
 public:
  explicit Holdings(const std::vector<PinnedStore*>& stores) {
    for (PinnedStore* pinned : stores) add(*pinned);
    std::ranges::sort(stores_, {}, [](const Store& each) { return each.seals.first; });
    for (const Store& store : stores_) seals_.add(store.seals);
    std::vector<RowSpan> seqs;
    for (const Store& store : stores_) {
      if (store.seqs) seqs.push_back(*store.seqs);
    }
    std::ranges::sort(seqs, {}, &RowSpan::first);
    for (const RowSpan each : seqs) seqs_.add(each);
  }

  std::int64_t last_seal() const { return last_seal_; }
  std::int64_t records() const { return seqs_.size(); }

  std::optional<Seal> seal(std::int64_t number) const {
    if (!seals_.covers(RowSpan::only(number))) return std::nullopt;
    for (const Store& store : stores_) {
      if (!store.seals.contains(number)) continue;
      Page<SealRow> page =
          store.pinned->source().read([&](LogQueries& log) { return log.seals(RowSpan::only(number), 1); });
      if (!page.rows.empty() && page.rows.front().sound) return std::move(page.rows.front().seal);
    }
    return std::nullopt;
  }

  bool has_all_of(const Block& block, Losses losses) {
    if (!seals_.covers(block.seals)) return false;
    const bool may_be_pruned = block.period < pruned_before_;
    const bool spans_records = block.first_seq < block.end_seq;
    if (block.is_pruned) return may_be_pruned && !(spans_records && seqs_.overlaps(block.seqs()));
    if (!spans_records) return true;
    if (!seqs_.covers(block.seqs())) return false;
    if (losses == Losses::kNoticed && may_be_pruned &&
        !(seal(block.batches.first) && seal(block.batches.last)))
      return false;
    return (losses == Losses::kIgnored && block.redactions == 0) ||
           redactions_in(block.seqs()) == block.redactions;
  }

 private:
  struct Store {
    PinnedStore* pinned;
    RowSpan seals;
    std::optional<RowSpan> seqs;
    RowSpan unredacted{-1, -1};  // What has_no_redaction() has learnt.
  };

  // It looks ahead to the next redaction, so blocks that are asked for in order take few queries. It may
  // wrongly say no.
  static bool has_no_redaction(Store& store, RowSpan seqs) {
    if (seqs.first > store.unredacted.last + 1 || store.unredacted.first < 0) {
      const RowSpan ahead{seqs.first, kMaxOrdinal};
      const Page<Redaction> page =
          store.pinned->source().read([&](LogQueries& log) { return log.redactions(ahead); });
      if (page.unreadable) return false;
      const std::int64_t next = !page.rows.empty() ? page.rows.front().seq
                                : page.rest        ? page.rest->first
                                                   : ahead.last;
      store.unredacted = {seqs.first, std::clamp(next, seqs.first, ahead.last) - 1};
    }
    return store.unredacted.contains(seqs.first) && store.unredacted.contains(seqs.last);
  }

  void add(PinnedStore& pinned) {
    const StoreEnd& end = pinned.end();
    const auto [oldest, first_seq] =
        pinned.source().read([](LogQueries& log) { return std::pair(log.oldest_seal(), log.first_seq()); });
    if (!oldest || !end.newest_seal) return;
    const auto within_bounds = [](std::int64_t first, std::int64_t last) {
      return RowSpan{std::clamp<std::int64_t>(first, 0, kMaxOrdinal),
                     std::clamp<std::int64_t>(last, 0, kMaxOrdinal)};
    };
    Store& store = stores_.emplace_back(
        Store{&pinned, within_bounds(oldest->seal.number, end.newest_seal->seal.number)});
    if (first_seq && end.last_seq) store.seqs = within_bounds(*first_seq, *end.last_seq);
    last_seal_ = std::max(last_seal_, store.seals.last);
    pruned_before_ = std::max(pruned_before_, pinned.pruned_before());
  }

  // Nothing if copies disagree. Which of them a search shows then depends on the order of the stores.
  std::optional<std::uint64_t> redactions_in(RowSpan seqs) {
    std::map<std::int64_t, std::ptrdiff_t> copies_by_seq;
    for (Store& store : stores_) {
      if ((store.seqs && !store.seqs->overlaps(seqs)) || has_no_redaction(store, seqs)) continue;
      for (std::optional<RowSpan> rest = seqs; rest;) {
        const Page<Redaction> page =
            store.pinned->source().read([&](LogQueries& log) { return log.redactions(*rest); });
        if (page.unreadable) return std::nullopt;
        for (const Redaction& order : page.rows) ++copies_by_seq[order.seq];
        rest = page.rest;
      }
    }
    std::uint64_t sum = 0;
    for (const auto& each : copies_by_seq) {
      const auto spans_it = [&](const Store& store) {
        return store.seqs && store.seqs->contains(each.first);
      };
      if (each.second < std::ranges::count_if(stores_, spans_it)) return std::nullopt;
      sum += redaction_mark(each.first);
    }
    return sum;
  }

  std::vector<Store> stores_;
  SpanSet seals_;
  SpanSet seqs_;
  std::int64_t last_seal_ = -1;
  std::int64_t pruned_before_ = 0;
};

// Of blocks that start together, as a crash during an update leaves them, the longest comes first.
std::vector<PlacedBlock> all_blocks_of(const LogIndex& index) {
  std::vector<PlacedBlock> all;
  for (std::size_t part = 0; part < index.parts.size(); ++part) {
    const std::vector<Block>& blocks = index.parts[part].header().blocks;
    for (std::size_t place = 0; place < blocks.size(); ++place) all.push_back({&blocks[place], part, place});
  }
  std::ranges::sort(all, {}, [](const PlacedBlock& each) {
    return std::tuple(each.block->seals.first, -each.block->seals.last, each.part);
  });
  return all;
}

// A live store may have grown, and been indexed, since it was pinned.
std::optional<Finding> find_rollback(const Block& newest, const Holdings& holdings,
                                     Verification& verification) {
  const auto reaches_it = [&](PinnedStore* pinned) {
    const auto last = pinned->source().read([](LogQueries& log) { return log.newest_seal(); });
    return last && last->seal.number >= newest.seals.last;
  };
  if (newest.seals.last <= holdings.last_seal() || !verification.request().must_reach_present() ||
      std::ranges::any_of(verification.stores(), reaches_it))
    return std::nullopt;
  return Finding{
      .fault = Fault::kRollback,
      .why = fmt::format("the log had reached seal {} and {} records when it was indexed at {}; if "
                         "this is meant to be an older copy, pass --partial",
                         newest.seals.last, newest.end_seq, format_for_people(newest.checked_at)),
      .seals = RowSpan{holdings.last_seal() + 1, newest.seals.last}};
}

// Each seal names the one before it, so one comparison speaks for a run of blocks that adjoin.
std::optional<Finding> find_other_history(const std::vector<PlacedBlock>& all, const Holdings& holdings) {
  std::optional<std::int64_t> confirmed_from;
  for (std::size_t left = all.size(); left > 0; --left) {
    const Block& block = *all[left - 1].block;
    if (confirmed_from != block.seals.last + 1) {
      const std::optional<Seal> seal = holdings.seal(block.seals.last);
      if (!seal) continue;
      if (fingerprint_of(*seal) != block.fingerprint) {
        return Finding{.fault = Fault::kFork,
                       .why = fmt::format("not the seal that was there when the log was indexed at {}",
                                          format_for_people(block.checked_at)),
                       .seals = RowSpan::only(block.seals.last)};
      }
    }
    // Where seals were absent, the links are not known.
    confirmed_from = block.is_pruned ? std::nullopt : std::optional(block.seals.first);
  }
  return std::nullopt;
}

void skip(EarlierCheck& check, const EarlierCheck::Stretch& stretch) {
  EarlierCheck::Stretch* last = check.skipped.empty() ? nullptr : &check.skipped.back();
  if (last != nullptr && last->is_pruned == stretch.is_pruned &&
      last->seals.last + 1 == stretch.seals.first) {
    last->seals.last = stretch.seals.last;
  } else {
    check.skipped.push_back(stretch);
  }
}

}  // namespace

Coverage find_coverage(const LogIndex& index, Verification& verification, Losses losses) {
  const std::vector<PlacedBlock> all = all_blocks_of(index);
  if (all.empty() || verification.stores().empty()) return {.beyond = all};
  Holdings holdings(verification.stores());
  Coverage coverage{.records_in_stores = holdings.records(), .conflict = find_other_history(all, holdings)};
  const auto newest =
      std::ranges::max_element(all, {}, [](const PlacedBlock& each) { return each.block->seals.last; });
  if (!coverage.conflict) coverage.conflict = find_rollback(*newest->block, holdings, verification);
  if (coverage.conflict) return coverage;

  std::int64_t reached = -1;
  for (const PlacedBlock& each : all) {
    const bool is_beyond = each.block->seals.first > holdings.last_seal();
    if (each.block->seals.first <= reached || !(is_beyond || holdings.has_all_of(*each.block, losses)))
      continue;
    (is_beyond ? coverage.beyond : coverage.blocks).push_back(each);
    reached = each.block->seals.last;
  }
  return coverage;
}

void skip_block(EarlierCheck& check, const Block& block) { skip(check, {block.seals, block.is_pruned}); }

void skip_seals(EarlierCheck& check, RowSpan seals) { skip(check, {seals}); }

}  // namespace ratchetlog::indexing
