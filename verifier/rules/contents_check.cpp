#include "verifier/rules/contents_check.hpp"

#include "schema/log/chain/handover.hpp"

namespace ratchetlog {

void ContentsCheck::add(const SealRow& row, const LogKey& key, bool is_pruned) {
  const Seal& seal = row.seal;
  if (is_pruned && last_seal_ && seal.number > last_seal_->number + 1) check_pruned_gap(seal);
  last_seal_ = {seal.number, seal.end_seq()};
  if (!seal.closes()) last_batch_ = seal.number;
  unchecked_from_ = std::max(unchecked_from_, seal.end_seq());

  expect_key(key);
  if (const auto& successor = seal.extensions.successor) {
    expect_key_row(*successor, seal.next_period(), encode_handover(seal, row.signature));
  }
  // A period that never closed has no seal left once it is pruned, but later key paths may build on its own.
  if (const auto unclosed =
          is_pruned && last_period_ ? RowSpan::between(*last_period_ + 1, seal.period) : std::nullopt) {
    key_paths_expected_ += pinned_.source().read(
        [&](LogQueries& store) { return store.count_key_paths(*unclosed).value_or(0); });
  }
  if (std::exchange(last_period_, seal.period) != seal.period) ++key_paths_expected_;
}

// Another store's prune does not excuse a gap in an archive. In the daemon's store a prune takes the oldest
// batches first, but a mirror keeps those, and lacks later ones that were pruned before they were shipped.
void ContentsCheck::check_pruned_gap(const Seal& seal) {
  if (seal.extensions.discontinuity || pinned_.is_packed_by_mirror()) return;
  if (seal.period >= pinned_.pruned_before()) pinned_.follow_prune();
  if (last_batch_ && pinned_.source().read([&](LogQueries& store) { return !store.seal(*last_batch_); })) {
    last_batch_.reset();
  }
  if (seal.period < pinned_.pruned_before() && !(last_batch_ && pinned_.claims_end())) return;
  pinned_.report({Fault::kMissing, "gone, though no prune of this store explains it",
                  RowSpan::between(last_seal_->end_seq, seal.first_seq),
                  RowSpan::between(last_seal_->number + 1, seal.number), seal.period});
}

void ContentsCheck::pass_over_to(const Seal& seal) {
  unchecked_from_ = seal.first_seq;
  last_seal_.reset();
}

void ContentsCheck::check_unsealed(std::int64_t last, std::optional<RowSpan> explained,
                                   const RowVisitor& visit) {
  if (last < unchecked_from_) return;
  check_unsealed_rows(pinned_, {unchecked_from_, last}, explained, visit);
  unchecked_from_ = last < RowSpan().last ? last + 1 : last;
}

void ContentsCheck::expect_key(const LogKey& key) {
  if (last_key_ == key.identity()) return;
  // A slice starts with the keys that lead to its own. They count only as far as their handovers hold.
  const PublicKeyFile& file = key.file();
  const bool was_named_earlier = file.succession && !file.is_fresh();
  if (was_named_earlier && !last_key_) {
    keys_expected_ += pinned_.source().read(
        [&](LogQueries& store) { return std::ssize(lineage_of(store, file.first_period() - 1)); });
  }
  expect_key_row(key.identity(), file.first_period(),
                 was_named_earlier ? std::nullopt : std::optional(Buffer()));
}

void ContentsCheck::expect_key_row(const Digest& identity, std::int64_t first_period,
                                   const std::optional<Buffer>& handover) {
  last_key_ = identity;
  ++keys_expected_;
  const auto stored =
      pinned_.source().read([&](LogQueries& store) { return store.key_row_for(first_period); });
  if (stored && stored->file.identity() == identity && (!handover || stored->handover == handover)) return;
  pinned_.report({.fault = Fault::kSchema,
                  .why = "the table 'keys' lacks a key that signed this log",
                  .period = first_period});
}

// A live store has meanwhile added the rows between its pinned end and its present one.
void ContentsCheck::check_for_spare_rows() {
  const auto check = [&](const char* table, auto count, std::int64_t expected, auto last_row_for) {
    const bool is_exact = pinned_.source().read([&](LogQueries& store) {
      const auto& pinned = pinned_.end().newest_seal;
      const auto present = store.newest_seal();
      return pinned && present && present->sound &&
             (store.*count)(RowSpan{.last = last_row_for(pinned->seal)}) == expected &&
             (store.*count)(RowSpan{.first = last_row_for(present->seal) + 1}) == 0;
    });
    if (!is_exact)
      pinned_.report({Fault::kSchema, fmt::format("the table '{}' has rows that no seal uses", table)});
  };
  check("keys", &LogQueries::count_keys, keys_expected_,
        [](const Seal& seal) { return seal.extensions.successor ? seal.next_period() : seal.period; });
  if (pinned_.layout() == Layout::kSegment) return;
  check("key_paths", &LogQueries::count_key_paths, key_paths_expected_,
        [](const Seal& seal) { return seal.period; });
}

}  // namespace ratchetlog
