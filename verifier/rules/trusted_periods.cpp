#include "verifier/rules/trusted_periods.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "verifier/rules/attestation_check.hpp"
#include "verifier/rules/trust/dating.hpp"

namespace ratchetlog {
namespace {

// Explains trust that ends long before the break-in, as after one start with a wrong clock.
class EarlyEndOfTrust {
 public:
  explicit EarlyEndOfTrust(const Request& request) : request_(request), break_in_(*request.break_in.time) {}

  void add(const SealGroup& group, bool is_trusted) {
    const Seal& seal = group.seal();
    const bool is_in_time = seal.deadline.value_or(seal.sealed_at) < break_in_ - kErasureMargin &&
                            seal.sealed_at < break_in_ - kErasureMargin;
    if (is_trusted || request_.accepted.contains(group.hash())) {
      cause_.clear();
      remedy_.clear();
    } else if (cause_.empty()) {
      period_ = next_period_;
      cause_ = cause_in(seal);
      is_dated_in_future_ = seal.sealed_at > request_.present() + kClockTolerance;
    } else if (remedy_.empty() && is_in_time) {
      remedy_ = fmt::format(
          "Later seals claim to be from before the break-in, as an intruder's could. If a checkpoint or a "
          "copy "
          "from before it has the closing seal of period {}, pass --accept {}.",
          seal.period, to_hex(group.hash()));
    }
    next_period_ = seal.next_period();
  }

  // Nothing if trust ends where the break-in begins.
  std::optional<std::string> note() const {
    if (cause_.empty() || (remedy_.empty() && !is_dated_in_future_)) return std::nullopt;
    return fmt::format(
        "Trust ends at period {}, {}. {}", period_, cause_,
        !remedy_.empty() ? remedy_
                         : "No later seal has a believable date, so use --compromised-period or a witness.");
  }

 private:
  std::string cause_in(const Seal& closing) const {
    if (closing.period != next_period_) return "which has no closing seal";
    if (closing.extensions.discontinuity) return "which ends in a discontinuity";
    if (closing.sealed_at < break_in_ - kErasureMargin)
      return "whose announced deadline is not before the break-in";
    return fmt::format("whose closing seal is dated {}; the host's clock may have been wrong",
                       format_for_people(closing.sealed_at));
  }

  const Request& request_;
  Micros break_in_;
  std::int64_t next_period_ = 0;
  std::int64_t period_ = 0;
  std::string cause_;
  std::string remedy_;
  bool is_dated_in_future_ = false;
};

}  // namespace

TrustedPeriods find_trusted_periods(const std::vector<PinnedStore*>& pinned_stores, KeySuccession keys,
                                    const ReadAhead::Resources& resources, const Request& request,
                                    Anchors& anchors, Report& report) {
  if (request.attesters)
    return check_attestations({pinned_stores, std::move(keys), SealStream::Wanted::kAllSeals, resources},
                              request, anchors, report);

  TrustedPeriods trusted(request.break_in.time.value_or(0));
  if (!request.break_in.time) return trusted;

  EarlyEndOfTrust early_end(request);
  SealStream closings(pinned_stores, std::move(keys), SealStream::Wanted::kClosingSeals, resources);
  while (const auto group = closings.next()) {
    if (!group->authentic()) continue;
    const Seal& seal = group->seal();
    trusted.add({seal.period, seal.sealed_at, seal.deadline, seal.extensions.discontinuity.has_value(),
                 request.accepted.contains(group->hash())});
    early_end.add(*group, trusted.contains(seal.period));
  }
  if (auto note = early_end.note()) report.notes.push_back(*std::move(note));
  report.notes.emplace_back(
      "Trust assumes that the host's clock was right, and that the daemon was running and met its deadline "
      "at the break-in.");
  if (const auto stop = trusted.last_stop()) {
    report.notes.push_back(
        fmt::format("The last stop before the break-in was announced at {}. If the key was stolen before "
                    "the daemon ran again, all that follows may be invented, the length of the outage too.",
                    format_for_people(*stop)));
  }
  return trusted;
}

}  // namespace ratchetlog
