// The stricter rule: a record is trusted only if a quorum vouched, in time, for a tree that holds it.
//
// A thief can sign a seal that repeats a witnessed root over records of his own, so a seal's word is not
// enough. The caller hashes the batches into the tree, and ends the *run* wherever it cannot. A party's word
// then covers the run so far, and nothing before it.
#pragma once

#include "verifier/rules/trust/trust.hpp"

namespace ratchetlog {

class Vouching {
 public:
  Vouching(std::size_t parties, std::size_t quorum) : reaches_(parties), quorum_(quorum) {}

  // Give every authentic seal, in the order of the log.
  void add(const Seal& seal);

  // For the tree as it stands after a closing seal.
  void vouch(std::size_t party) { reaches_.at(party) = here_; }

  void end_run();

  // These count only the runs that have ended.
  TrustedPeriods periods() const { return {vouched_, doubted_}; }
  std::int64_t records() const { return records_; }
  std::int64_t end_seq() const { return end_seq_; }

 private:
  // Periods that follow each other as they should, from one with records to another.
  struct Stretch {
    std::int64_t first;
    std::int64_t last;
  };

  // The run up to some batch.
  struct Reach {
    std::int64_t records = 0;
    std::size_t stretches = 0;
    std::int64_t period = 0;
    std::int64_t end_seq = 0;
  };

  std::vector<Reach> reaches_;  // By party.
  std::size_t quorum_;
  Reach here_;
  std::vector<Stretch> stretches_;
  std::optional<std::int64_t> stretch_goes_on_in_;
  PeriodSet vouched_;
  PeriodSet doubted_;
  std::int64_t records_ = 0;
  std::int64_t end_seq_ = 0;
};

}  // namespace ratchetlog
