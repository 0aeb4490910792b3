// The part of a log that a check is about. Pure functions of seals.
#pragma once

#include <memory>

#include "verifier/rules/earlier_check.hpp"

namespace ratchetlog {

struct Scope {
  RowSpan seqs;
  RowSpan times;  // Of receipt.
  std::optional<std::int64_t> after_seal;
  bool reads_records = true;
  std::shared_ptr<const EarlierCheck> earlier_check;

  bool has_no_bounds() const {
    return seqs == RowSpan() && times == RowSpan() && !after_seal && reads_records;
  }
  bool is_whole() const { return has_no_bounds() && (!earlier_check || earlier_check->skipped.empty()); }
  const EarlierCheck::Stretch* skipped_around(std::int64_t seal) const {
    return earlier_check ? earlier_check->skipped_around(seal) : nullptr;
  }
  bool has(std::int64_t seq, Micros received_at) const {
    return seqs.contains(seq) && times.contains(received_at);
  }

  // Whether the seal's batch can hold a record of the scope.
  bool touches(const Seal& seal) const {
    return !seal.closes() && seal.number > after_seal &&
           seqs.overlaps({seal.first_seq, seal.end_seq() - 1}) &&
           times.overlaps({seal.earliest, seal.latest}) && skipped_around(seal.number) == nullptr;
  }

  // Whether these two seals show that no batch between them is within the bounds.
  bool is_not_between(const Seal& earlier, const Seal& later) const {
    if (later.number <= after_seal) return true;
    const bool is_past = earlier.sealed_at > times.last && static_cast<std::uint64_t>(earlier.sealed_at) -
                                                                   static_cast<std::uint64_t>(times.last) >
                                                               Seal::kMaxLagInRun;
    const bool by_number = later.first_seq <= seqs.first || earlier.end_seq() > seqs.last;
    // Each discontinuity starts a run, so none is passed over.
    return later.run <= earlier.number && (by_number || later.sealed_at < times.first || is_past);
  }
};

}  // namespace ratchetlog
