#include "daemon/devices/receipt_issuer.hpp"

#include "schema/proof/proof.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kRecentReceiptBytes = 1 << 20;

struct ReceiptJob {
  std::int64_t seq = 0;
  Digest request{};
};

// Reads a batch once, however many of its records are asked for.
class ReceiptBuilder {
 public:
  explicit ReceiptBuilder(StoreQueries& store) : store_(store) {}

  // Empty if the store no longer holds that request there.
  std::string make(std::int64_t seq, const Digest& digest) {
    if (!batch_ || !batch_->seqs().contains(seq)) open_batch_of(seq);
    if (!batch_ || !leaves_ || lineage_.empty()) return {};
    const auto row = std::ranges::lower_bound(batch_->records, seq, {}, &RecordRow::seq);
    if (row == batch_->records.end() || row->seq != seq || !row->sound) return {};
    const std::optional<DeviceRequest> request = request_in(row->record);
    return request && request->digest() == digest ? Proof::of(*batch_, *leaves_, lineage_, *row).text() : "";
  }

 private:
  void open_batch_of(std::int64_t seq) {
    const auto row = store_.seal_holding(seq);
    batch_ = row ? store_.batch(*row) : std::nullopt;
    if (!batch_) return;
    leaves_ = batch_->signed_leaves();
    lineage_ = lineage_of(store_, batch_->row.seal.period);
  }

  StoreQueries& store_;
  std::optional<SealedBatch> batch_;
  std::optional<std::vector<Digest>> leaves_;
  std::vector<KeyRow> lineage_;
};

}  // namespace

ReceiptIssuer::ReceiptIssuer(uv_loop_t* loop, SealingThread& thread)
    : thread_(thread), next_turn_(loop, [this] { make_receipts(); }) {}

void ReceiptIssuer::fetch(const Device& device, Callback callback) {
  const Digest& request = device.chain.previous_digest;
  for (const auto& [digest, receipt] : recent_) {
    if (digest == request) return callback({receipt});
  }
  Wanted& wanted = (in_progress_.contains(request) ? in_progress_ : wanted_)[request];
  wanted.seq = device.last_seq;
  wanted.callbacks.push_back(std::move(callback));
  // The other requests of its batch will be asked for in this same turn.
  next_turn_.start(0);
}

void ReceiptIssuer::make_receipts() {
  if (!in_progress_.empty() || wanted_.empty()) return;
  in_progress_ = std::exchange(wanted_, {});
  std::vector<ReceiptJob> jobs;
  jobs.reserve(in_progress_.size());
  for (const auto& [request, wanted] : in_progress_) jobs.push_back({wanted.seq, request});
  std::ranges::sort(jobs, {}, &ReceiptJob::seq);

  using Receipts = std::map<Digest, std::string>;
  const auto make = [jobs](Pacer& pacer) {
    ReceiptBuilder builder(pacer.sealer().store().queries());
    Receipts receipts;
    for (const ReceiptJob& job : jobs) receipts[job.request] = builder.make(job.seq, job.request);
    return receipts;
  };
  thread_.run_task(make, [this, jobs](const TaskResult<Receipts>& made) {
    const Orders orders = std::exchange(in_progress_, {});
    for (const ReceiptJob& job : jobs) {
      TaskResult<std::string> receipt{.error = made.error};
      if (made.value) remember(job.request, receipt.value.emplace(made.value->at(job.request)));
      for (const Callback& callback : orders.at(job.request).callbacks) callback(receipt);
    }
    make_receipts();
  });
}

void ReceiptIssuer::remember(const Digest& request, const std::string& receipt) {
  const auto cost = [](const std::string& text) { return text.size() + kDeviceKeys.signature_size(); };
  recent_.emplace_front(request, receipt);
  for (recent_bytes_ += cost(receipt); recent_bytes_ > kRecentReceiptBytes; recent_.pop_back())
    recent_bytes_ -= cost(recent_.back().second);
}

}  // namespace ratchetlog
