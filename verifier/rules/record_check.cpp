#include "verifier/rules/record_check.hpp"

namespace ratchetlog {
namespace {

class BatchCheck {
 public:
  BatchCheck(PinnedStore& pinned, const SealedBatch& batch, std::span<const Digest> officers)
      : pinned_(pinned),
        batch_(batch),
        seal_(batch.row.seal),
        officers_(officers),
        found_(batch.hash_records()) {}

  std::optional<merkle::Range> run(const RowVisitor& visit) {
    find_signed_leaves();
    auto record = batch_.records.begin();
    auto order = batch_.redactions.begin();
    auto damage = batch_.unreadable.begin();
    for (std::int64_t seq = seal_.first_seq; seq < seal_.end_seq(); ++seq) {
      while (damage != batch_.unreadable.end() && damage->last < seq) ++damage;
      const bool is_damaged = damage != batch_.unreadable.end() && damage->contains(seq);
      const RecordRow* row = record != batch_.records.end() && record->seq == seq ? &*record++ : nullptr;
      const Redaction* redaction =
          order != batch_.redactions.end() && order->seq == seq ? &*order++ : nullptr;
      if (is_damaged) report(Fault::kAltered, "damaged beyond reading", seq);
      if (row != nullptr) {
        if (redaction != nullptr) report(Fault::kInserted, "said to be redacted, but in the store", seq);
        visit(*row, is_as_sealed(*row), nullptr);
      } else if (redaction != nullptr) {
        const RecordRow blank{seq, {.received_at = seal_.earliest}, true};
        visit(blank, is_as_sealed(blank) && is_ordered(*redaction), redaction);
      } else if (!is_damaged) {
        report(Fault::kMissing, "sealed, but no longer in the store", seq);
      }
    }
    return std::move(range_);
  }

 private:
  // The records themselves usually give the signed leaves. If not, the stored ones place the damage.
  void find_signed_leaves() {
    const Buffer& stored = batch_.row.attachments.leaves;
    const bool keeps_leaves = pinned_.layout() == Layout::kRows;
    range_ = batch_.range_if_signed(found_);
    if (range_) {
      const Bytes expected = keeps_leaves ? merkle::concatenated(found_) : Bytes();
      if (std::ranges::equal(stored, expected) && batch_.has_proper_salts()) return;
      return pinned_.report(
          {.fault = Fault::kBadSeal,
           .why = "the leaf hashes or salts kept with the seal were changed, though the records are intact",
           .records = batch_.seqs(),
           .period = seal_.period});
    }
    signed_ = merkle::split_digests(stored);
    if (signed_) range_ = batch_.range_if_signed(*signed_);
    if (range_) return;
    why_altered_ = keeps_leaves
                       ? "not what was sealed; the stored leaf hashes are changed too, so the damage cannot "
                         "be placed within the batch"
                       : "not what was sealed; a packed store cannot place the damage within the batch";
  }

  bool is_as_sealed(const RecordRow& row) {
    const auto index = static_cast<std::size_t>(row.seq - seal_.first_seq);
    if (range_ && row.sound && (!signed_ || found_[index] == (*signed_)[index])) return true;
    report(Fault::kAltered, why_altered_, row.seq);
    return false;
  }

  bool is_ordered(const Redaction& order) {
    const auto signed_it = [&](const Digest& officer) { return order.is_signed_by(officer, seal_.log); };
    if (seal_.kind == SealKind::kMessages && std::ranges::any_of(officers_, signed_it)) return true;
    report(Fault::kMissing,
           seal_.kind == SealKind::kMessages ? "redacted, but not by an officer whom the public key pins"
                                             : "redacted, which the daemon's own events cannot be",
           order.seq);
    return false;
  }

  void report(Fault fault, const char* why, std::int64_t seq) {
    pinned_.report({.fault = fault, .why = why, .records = RowSpan::only(seq), .period = seal_.period});
  }

  PinnedStore& pinned_;
  const SealedBatch& batch_;
  const Seal& seal_;
  std::span<const Digest> officers_;
  std::vector<Digest> found_;
  std::optional<std::vector<Digest>> signed_;  // Only if they differ from those found.
  std::optional<merkle::Range> range_;
  const char* why_altered_ = "not what was sealed";
};

// Visits rows a page at a time, outside any transaction, so that a slow visitor holds up no writer.
template <typename Item, typename OnRow>
void for_each_row(PinnedStore& pinned, Page<Item> (LogQueries::*read)(RowSpan), RowSpan seqs, OnRow on_row) {
  for (std::optional<RowSpan> rest = seqs; rest;) {
    const Page<Item> page = pinned.source().read([&](LogQueries& store) { return (store.*read)(*rest); });
    std::ranges::for_each(page.rows, on_row);
    if (page.unreadable)
      pinned.report({Fault::kSchema, "rows that no seal covers are damaged beyond reading"});
    rest = page.rest;
  }
}

}  // namespace

std::optional<merkle::Range> check_batch(PinnedStore& pinned, const SealedBatch& batch,
                                         std::span<const Digest> officers, const RowVisitor& visit) {
  return BatchCheck(pinned, batch, officers).run(visit);
}

void check_unsealed_rows(PinnedStore& pinned, RowSpan seqs, std::optional<RowSpan> explained,
                         const RowVisitor& visit) {
  const auto report = [&](std::int64_t seq) {
    if (explained && explained->contains(seq)) return;
    pinned.report({Fault::kInserted, "in the store, but no seal covers it", RowSpan::only(seq)});
  };
  for_each_row(pinned, &LogQueries::records_stored_at, seqs, [&](const RecordRow& row) {
    report(row.seq);
    visit(row, false, nullptr);
  });
  for_each_row(pinned, &LogQueries::redactions, seqs, [&](const Redaction& order) { report(order.seq); });
}

}  // namespace ratchetlog
