#include "daemon/devices/receipt_issuer.hpp"

#include "schema/proof/proof.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kRecentReceiptBytes = 1 << 20;

struct ReceiptJob {
  std::int64_t seq = 0;
  Digest request{};
  std::string text;
};

// Reads a batch once, however many of its records are asked for.
class ReceiptPress {
 public:
  explicit ReceiptPress(StoreQueries& store) : store_(store) {}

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

ReceiptIssuer::ReceiptIssuer(const SubsystemContext& context)
    : thread_(context.thread), next_turn_(context.loop, [this] { make_receipts(); }) {}

void ReceiptIssuer::fetch(const Device& device, Hand hand) {
  const Digest& request = device.chain.previous_digest;
  for (const auto& [digest, receipt] : recent_) {
    if (digest == request) return hand({true, receipt});
  }
  Wanted& wanted = (in_hand_.contains(request) ? in_hand_ : wanted_)[request];
  wanted.seq = device.last_seq;
  wanted.hands.push_back(std::move(hand));
  // The other requests of its batch will be asked for in this same turn.
  next_turn_.start(0);
}

void ReceiptIssuer::make_receipts() {
  if (!in_hand_.empty() || wanted_.empty()) return;
  in_hand_ = std::exchange(wanted_, {});
  const auto jobs = std::make_shared<std::vector<ReceiptJob>>();
  for (const auto& [request, wanted] : in_hand_) jobs->push_back({wanted.seq, request});
  std::ranges::sort(*jobs, {}, &ReceiptJob::seq);

  const auto make = [jobs](Pacer& pacer) {
    ReceiptPress press(pacer.sealer().store().queries());
    for (ReceiptJob& job : *jobs) job.text = press.make(job.seq, job.request);
    return std::string();
  };
  thread_.submit({make, [this, jobs](const Outcome& outcome) {
                    const Orders orders = std::exchange(in_hand_, {});
                    for (const ReceiptJob& job : *jobs) {
                      if (outcome.ok) remember(job.request, job.text);
                      for (const Hand& hand : orders.at(job.request).hands) hand({outcome.ok, job.text});
                    }
                    make_receipts();
                  }});
}

void ReceiptIssuer::remember(const Digest& request, const std::string& receipt) {
  const auto cost = [](const std::string& text) { return text.size() + kDeviceKeys.signature_size(); };
  recent_.emplace_front(request, receipt);
  for (recent_bytes_ += cost(receipt); recent_bytes_ > kRecentReceiptBytes; recent_.pop_back())
    recent_bytes_ -= cost(recent_.back().second);
}

}  // namespace ratchetlog
