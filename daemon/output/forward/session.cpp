#include "daemon/output/forward/session.hpp"

#include <algorithm>
#include <utility>

#include "daemon/output/forward/format/notice.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::forward {
namespace {

// Small enough to stay in the processor's cache on the way to the socket.
constexpr std::size_t kBatchBytes = 256 << 10;

}  // namespace

ForwardingSession::ForwardingSession(const Filter& filter, EventFormat& format, Sender& sender,
                                     Resumption& resumption, const Wakeup& wakeup)
    : filter_(filter),
      format_(format),
      sender_(sender),
      resumption_(resumption),
      outbox_(wakeup),
      sending_(wakeup) {
  sending_.start([this](const std::atomic<bool>& /*cancelled*/) {
    sender_.load_files();
    sender_.run(outbox_);
    return std::monostate();
  });
}

void ForwardingSession::pass_over(output::Gap gap) {
  (gap == output::Gap::kPruned ? has_pruned_gap_ : has_damaged_gap_) = true;
}

void ForwardingSession::send(const wire::Parcel& parcel) {
  const Seal& seal = parcel.seal();
  ++parcels_;
  // Pruning keeps closing seals. Those in a gap wait for its notice, so that a restart meets the gap again.
  const bool has_gap = has_pruned_gap_ || has_damaged_gap_;
  if (has_gap && seal.count == 0) return;

  std::int64_t first_wanted = 0;
  if (resumption_.part && resumption_.part->seal == seal.number) {
    first_wanted = resumption_.part->confirmed_before;
  } else if (waiting_.empty()) {
    resumption_.part.reset();
  }
  batch_.seal = seal.number;
  if (has_gap && seal.first_seq > std::max(first_wanted, end_seq_)) add_gap_notice(seal.first_seq - 1);
  has_pruned_gap_ = has_damaged_gap_ = false;

  // A filter cannot judge a record that is gone.
  const bool takes_all = filter_.matches_all();
  auto order = parcel.batch.redactions.begin();
  const auto add_notices_before = [&](std::int64_t seq) {
    for (; order != parcel.batch.redactions.end() && order->seq < seq; ++order) {
      if (takes_all && order->seq >= first_wanted) add_redaction_notice(*order);
    }
  };
  for (const RecordRow& row : parcel.batch.records) {
    add_notices_before(row.seq);
    if (row.seq < first_wanted || !(takes_all || filter_.would_match(row.record))) continue;
    format_.append(batch_.bytes, row.seq, row.record);
    end_event(row.seq);
  }
  add_notices_before(seal.end_seq());
  push_batch();
  waiting_.push_back({seal.number, end_seq_, parcels_});
}

void ForwardingSession::add_gap_notice(std::int64_t last_seq) {
  const char* cause = !has_damaged_gap_ ? "pruned" : has_pruned_gap_ ? "pruned or damaged" : "damaged";
  append_notice(batch_.bytes, format_, last_seq, has_damaged_gap_ ? "damaged" : "pruned",
                fmt::format("a stretch of records up to {} was {} before it was forwarded", last_seq, cause));
  end_event(last_seq);
}

void ForwardingSession::add_redaction_notice(const Redaction& order) {
  append_notice(
      batch_.bytes, format_, order.seq, "redacted",
      fmt::format("record {} was redacted by an order of {}", order.seq, format_instant(order.ordered_at)));
  end_event(order.seq);
}

void ForwardingSession::end_event(std::int64_t seq) {
  batch_.items.push_back({seq, batch_.bytes.size()});
  end_seq_ = seq + 1;
  if (batch_.bytes.size() >= kBatchBytes) push_batch();
}

void ForwardingSession::push_batch() {
  if (batch_.items.empty()) return;
  // A copy is of the right size, and leaves the grown buffers here for the next batch.
  outbox_.push(batch_);
  batch_.bytes.clear();
  batch_.items.clear();
}

std::optional<std::string> ForwardingSession::poll() {
  if (resumption_.seal_to_resend) return std::nullopt;  // take_start() comes first, whatever has happened.
  // Asked first, so that all that the sender confirmed is counted before its failure is thrown.
  const bool has_failed = sending_.is_over();
  const std::int64_t confirmed_before = outbox_.confirmed_before();
  for (; !waiting_.empty() && waiting_.front().end_seq <= confirmed_before; waiting_.pop_front())
    confirmed_ = waiting_.front().parcels;
  std::optional<std::string> problem = outbox_.take_problem();
  if (!has_failed) return problem;

  if (!waiting_.empty() && confirmed_before > 0) resumption_.part = {waiting_.front().seal, confirmed_before};
  if (const std::optional<std::int64_t> seal = sender_.take_seal_to_resend())
    resumption_ = {.seal_to_resend = seal};
  try {
    sending_.take();
  } catch (const std::exception& failure) {
    throw Error("{}{}", problem ? *problem + "; then " : "", failure.what());
  }
  return problem;
}

std::optional<std::int64_t> ForwardingSession::take_start() {
  return std::exchange(resumption_.seal_to_resend, std::nullopt);
}

}  // namespace ratchetlog::forward
