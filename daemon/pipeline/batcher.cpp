#include "daemon/pipeline/batcher.hpp"

#include <cstring>

#include "schema/proof/proof.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxBatchBytes = 2 << 20;

// From this many records on, a commit may need half of the delay.
constexpr std::size_t kLargeBatch = 1024;

// A few batches keep the sealer busy. More would only add to the wait, and to what a crash loses.
constexpr std::size_t kMaxQueuedBytes = 8 << 20;

// Reads a batch once, however many of its records are asked for. `seqs` ascend.
std::vector<std::string> proofs_of(LogQueries& store, std::span<const std::int64_t> seqs) {
  std::vector<std::string> proofs;
  while (proofs.size() < seqs.size()) {
    const std::size_t done = proofs.size();
    const SealedBatch batch = store.batch_holding(seqs[done]);
    const auto leaves = batch.signed_leaves();
    const std::vector<KeyRow> lineage = lineage_of(store, batch.row.seal.period);
    for (const RecordRow& row : batch.records) {
      if (leaves && !lineage.empty() && row.sound && proofs.size() < seqs.size() &&
          row.seq == seqs[proofs.size()])
        proofs.push_back(Proof::of(batch, *leaves, lineage, row).text());
    }
    if (proofs.size() == done) throw Error("record {} is not as it was sealed", seqs[done]);
  }
  return proofs;
}

}  // namespace

Batcher::Batcher(uv_loop_t* loop, const Config& config, const Clock& clock, SealingThread& thread,
                 Bookmarks bookmarks)
    : config_(config),
      clock_(clock),
      thread_(thread),
      losses_(loop, [&thread](Event event) { thread.note(std::move(event)); }),
      delay_(loop, [this] { hurry(); }),
      next_turn_(loop, [this] { update(); }),
      bookmarks_(std::move(bookmarks)) {}

void Batcher::deliver(const Record& record) {
  // Sealing such a record would make an honest log fail its check.
  if (!record.well_formed() || record.transport == Transport::kSelf)
    return count_dropped("malformed by its input", 1);

  if (open_.records.empty()) {
    open_.records.reserve(expected_size_);
    opened_at_ = clock_.since_boot();
    // The rest of the delay is for the commit.
    delay_.start(config_.batch.max_delay - config_.batch.max_delay / 10);
    // After a silence, waiting for company would only leave the message unprotected for longer.
    if (!submitted_at_ || opened_at_ - *submitted_at_ >= config_.batch.max_delay) hurry();
  }
  if (open_.records.size() == kLargeBatch)
    delay_.start(std::max<Micros>(opened_at_ + config_.batch.max_delay / 2 - clock_.since_boot(), 0));
  for (Batch::Bookmark& bookmark : moved_) {
    bookmark.record = open_.records.size();
    open_.bookmarks.push_back(std::move(bookmark));
  }
  moved_.clear();
  ++delivered_;
  open_.arena.keep_text_of(open_.records.emplace_back(config_.input.mask.is_set() ? masked(record) : record));

  if (!open_.urgent && is_urgent(record)) {
    open_.urgent = true;
    hurry();
  }
  if (open_.records.size() >= config_.batch.max_records || open_.arena.allocated() >= kMaxBatchBytes)
    submit_open_batch();
}

// A secret that got through can still be redacted, while a message that was held back would be lost.
const Record& Batcher::masked(const Record& record) {
  const Record& result = masker_.masked(record);
  if (masker_.gave_up() && clock_.since_boot() >= mask_warning_due_at_) {
    mask_warning_due_at_ = clock_.since_boot() + kMinute;
    report("mask-failed",
           fmt::format("a pattern of input.mask was too costly for a message of {} bytes from {}, "
                       "which is sealed with what was masked until then; this is said once a minute",
                       record.raw.size(), record.peer));
  }
  return result;
}

bool Batcher::is_urgent(const Record& record) const {
  return std::ranges::any_of(config_.key.urgent, [&](const std::string& text) {
    return !record.raw.empty() &&
           memmem(record.raw.data(), record.raw.size(), text.data(), text.size()) != nullptr;
  });
}

void Batcher::submit_open_batch() {
  hurried_ = false;
  if (open_.records.empty()) return;
  delay_.stop();
  expected_size_ = open_.records.size();
  progress_.bytes_queued += open_.memory();
  ++submitted_;
  submitted_at_ = clock_.since_boot();
  thread_.submit(std::exchange(open_, {}));
}

bool Batcher::has_room() const {
  return progress_.bytes_queued < kMaxQueuedBytes && progress_.problem.empty();
}

void Batcher::when_room(std::function<void()> resume) {
  awaiting_room_.push_back(std::move(resume));
  if (has_room()) next_turn_.start(0);
}

void Batcher::when_durable(std::function<void()> done) {
  awaiting_durability_.push_back({submitted_ + (open_.records.empty() ? 0 : 1), std::move(done)});
  if (open_.records.empty()) next_turn_.start(0);
}

void Batcher::when_numbered(std::size_t count, std::function<void(const Seqs&)> done) {
  const auto seqs = std::make_shared<Seqs>();
  if (count > 0) awaiting_numbers_.push_back({delivered_ - count, delivered_, seqs});
  when_durable([seqs, done = std::move(done)] { done(*seqs); });
}

// Events are sealed between messages, so the numbers of one request need not be consecutive.
void Batcher::hand_out_numbers() {
  for (const SealedRun& run : thread_.take_sealed_runs()) {
    const std::uint64_t first = std::exchange(numbered_, numbered_ + run.count);
    for (; !awaiting_numbers_.empty(); awaiting_numbers_.pop_front()) {
      const NumberWaiter& waiter = awaiting_numbers_.front();
      for (std::uint64_t at = std::max(first, waiter.first); at < std::min(numbered_, waiter.end); ++at)
        waiter.seqs->push_back(run.first_seq + static_cast<std::int64_t>(at - first));
      if (waiter.end > numbered_) break;
    }
  }
}

void Batcher::prove(Seqs seqs, std::function<void(const Proofs&)> done) {
  thread_.run_task(
      [seqs = std::move(seqs)](Pacer& pacer) { return proofs_of(pacer.sealer().store().queries(), seqs); },
      [done = std::move(done)](TaskResult<std::vector<std::string>> made) {
        done({std::move(made.value).value_or(std::vector<std::string>()), std::move(made.error)});
      });
}

// While the sealer is busy the open batch keeps growing, so a slow disk gets larger batches, not more.
void Batcher::hurry() {
  hurried_ = true;
  next_turn_.start(0);
}

void Batcher::report(std::string_view kind, std::string text) {
  thread_.note(Event::warning(std::string(kind), std::move(text)));
}

void Batcher::set_bookmark(std::string_view name, std::string_view place) {
  moved_.push_back({0, std::string(name), std::string(place)});
  bookmarks_[moved_.back().name] = place;
}

std::optional<std::string> Batcher::bookmark(std::string_view name) const {
  const auto found = bookmarks_.find(name);
  return found != bookmarks_.end() ? std::optional(found->second) : std::nullopt;
}

void Batcher::update() {
  progress_ = thread_.progress();
  hand_out_numbers();
  if (hurried_ && progress_.batches_sealed == submitted_) submit_open_batch();

  std::vector<std::function<void()>> due = has_room() ? std::exchange(awaiting_room_, {}) : decltype(due)();
  for (; !awaiting_durability_.empty() && awaiting_durability_.front().batches <= progress_.batches_sealed;
       awaiting_durability_.pop_front()) {
    due.push_back(std::move(awaiting_durability_.front().done));
  }
  for (const auto& callback : due) callback();
}

}  // namespace ratchetlog
