#include "verifier/rules/batch_job.hpp"

#include <map>

#include "schema/log/chain/step_keys.hpp"

namespace ratchetlog {
namespace {

// Either takes a few milliseconds.
constexpr std::size_t kSignaturesPerJob = 64;
constexpr std::size_t kRecordsPerJob = 4096;
constexpr Micros kCostOfSignature = 50;

constexpr std::size_t kSealBytesPerJob = 1 << 20;
constexpr std::size_t kLeastBudget = 128 << 10;
constexpr std::size_t kGreatestBudget = 20 << 20;

// A salt, and the leaf hash as found, as stored, and while the tree is built.
constexpr std::size_t kHashBytesPerRecord = 16 + 3 * sizeof(Digest);

constexpr std::size_t kLargestKeyToCopy = 256 << 10;

// A key remembers the chain that it checked last, so each thread needs its own.
LogKey& copy_for_this_thread(const LogKeyPtr& key, const sign::Registry& registry) {
  thread_local std::optional<LogKey> copy;
  if (!copy || copy->identity() != key->identity()) copy.emplace(key->file(), registry);
  return *copy;
}

}  // namespace

void BatchJob::add(SealGroup group, const KeySuccession& keys, Position& position) {
  const std::int64_t least_seq = position.unread_from;
  for (std::size_t index = 0; index < group.copies.size(); ++index) {
    const SealRow& row = group.copies[index].row;
    seal_bytes_ += memory_of(row);
    LogKeyPtr key = row.sound ? keys.key_for(row.seal.period) : nullptr;
    if (!key) continue;
    const bool has_batch = selection_ != nullptr && selection_->scope.reads_records &&
                           selection_->scope.touches(row.seal) && row.seal.first_seq >= least_seq;
    checks_.push_back(
        {groups_.size(), index, std::move(key), index == 0 ? position.step_key : std::nullopt, has_batch});
    if (!has_batch) continue;
    records_ += static_cast<std::size_t>(row.seal.count);
    position.unread_from = std::max(position.unread_from, row.seal.end_seq());
  }
  const Seal& seal = group.seal();
  if (selection_ != nullptr && !keeps_step_key(seal)) position.step_key = seal.extensions.step.next_key;
  groups_.push_back(std::move(group));
}

bool BatchJob::is_full() const {
  return size() >= kSignaturesPerJob || records_ >= kRecordsPerJob || seal_bytes_ >= kSealBytesPerJob;
}

void BatchJob::allow(std::size_t bytes_per_record) {
  if (records_ > 0) budget_.limit = std::min(kLeastBudget + records_ * bytes_per_record, kGreatestBudget);
}

std::size_t BatchJob::memory() const { return seal_bytes_ + records_ * kHashBytesPerRecord + budget_.limit; }

std::optional<std::size_t> BatchJob::bytes_needed_per_record() const {
  const bool ran_out = budget_.peak > budget_.limit;
  if (records_ == 0 || (!ran_out && records_ < kRecordsPerJob && budget_.peak < kLeastBudget))
    return std::nullopt;
  return budget_.peak / records_ * (ran_out ? 2 : 1);
}

void BatchJob::offer_to(Workers& workers) {
  const Micros cost = kCostOfSignature * std::ssize(checks_) + static_cast<Micros>(records_ / 2);
  offer_.emplace(
      workers, [this] { run(Thread::kOther); }, cost);
}

void BatchJob::finish() {
  if (!offer_ || !offer_->withdraw()) run(Thread::kOwners);
}

void BatchJob::run(Thread thread) {
  std::map<PinnedStore*, std::vector<SealCopy*>> batches;
  for (const Check& check : checks_) {
    check_signature(check, thread);
    SealCopy& copy = copy_of(check);
    const bool is_forged = copy.precheck.key && !copy.precheck.hash;
    if (check.has_batch && !is_forged) batches[copy.pinned].push_back(&copy);
  }
  for (const auto& each : batches) check_batches(*each.first, each.second, thread);
}

void BatchJob::check_signature(const Check& check, Thread thread) {
  if (thread == Thread::kOther && check.key->file().key.size() > kLargestKeyToCopy) return;
  const bool needs_copy = thread == Thread::kOther && check.key->checks_signatures();
  LogKey& key = !needs_copy ? *check.key : copy_for_this_thread(check.key, registry_);
  SealCopy& copy = copy_of(check);
  copy.precheck = {check.key, key.authenticate(copy.row.seal, copy.row.signature)};
  if (copy.precheck.hash && key.checks_signatures() && check.step_key &&
      is_step_signed(copy.row.seal, *check.step_key))
    copy.precheck.step_signer = check.step_key;
}

void BatchJob::check_batches(PinnedStore& pinned, std::span<SealCopy* const> copies, Thread thread) {
  using Found = std::vector<std::optional<IntactBatch>>;
  const auto read_all = [&](LogQueries& store) {
    Found each;
    for (const SealCopy* copy : copies)
      each.push_back(read_if_intact(store, copy->row, *selection_, budget_));
    return each;
  };
  Found found;
  if (thread == Thread::kOwners) {
    found = pinned.source().read(read_all);
  } else if (!pinned.source().try_run_concurrently([&](LogQueries& store) { found = read_all(store); })) {
    return;
  }
  for (std::size_t index = 0; index < copies.size(); ++index)
    copies[index]->precheck.batch = std::move(found[index]);
}

}  // namespace ratchetlog
