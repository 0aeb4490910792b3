// A few seals in a row, whose signatures and batches one thread checks. It reports nothing: it only fills in
// each copy's Precheck, and the walk does whatever it leaves out.
#pragma once

#include "verifier/rules/seal_group.hpp"
#include "verifier/rules/workers.hpp"

namespace ratchetlog {

class BatchJob {
 public:
  // What the seals so far leave behind for the next, taken at their word.
  struct Position {
    // Batches that start earlier are left out. So however seals overlap, no record is read ahead twice.
    std::int64_t unread_from = 0;
    std::optional<StepPublicKey> step_key;
  };

  // `selection` may be null if no batch is added.
  BatchJob(const sign::Registry& registry, const RecordSelection* selection)
      : registry_(registry), selection_(selection) {}

  void add(SealGroup group, const KeySuccession& keys, Position& position);

  // Whether it holds enough work to hand to a thread, and should get no more.
  bool is_full() const;

  // Ends the adding. Records take at most this much memory each, on average, or are left out.
  void allow(std::size_t bytes_per_record);

  void offer_to(Workers& workers);

  // Waits for the thread that has it, or else does it. Call it before the functions below, except memory().
  void finish();

  std::vector<SealGroup>& groups() { return groups_; }
  std::size_t size() const { return groups_.size(); }
  std::size_t memory() const;

  // What its records took, or would have taken; nothing if there were too few to tell.
  std::optional<std::size_t> bytes_needed_per_record() const;

 private:
  enum class Thread { kOwners, kOther };

  struct Check {
    std::size_t group;
    std::size_t copy;
    LogKeyPtr key;
    std::optional<StepPublicKey> step_key;
    bool has_batch;
  };

  SealCopy& copy_of(const Check& check) { return groups_[check.group].copies[check.copy]; }
  void run(Thread thread);
  void check_signature(const Check& check, Thread thread);
  void check_batches(PinnedStore& pinned, std::span<SealCopy* const> copies, Thread thread);

  const sign::Registry& registry_;
  const RecordSelection* selection_;
  std::vector<SealGroup> groups_;
  std::vector<Check> checks_;
  std::size_t records_ = 0;
  std::size_t seal_bytes_ = 0;
  MemoryBudget budget_;
  std::optional<Workers::Offer> offer_;  // Last, so that no thread is at work when the rest is destroyed.
};

}  // namespace ratchetlog
