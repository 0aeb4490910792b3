#include "verifier/query/outcome.hpp"

#include <algorithm>
#include <utility>

#include "schema/base/escape.hpp"
#include "verifier/output/summary.hpp"

namespace ratchetlog {
namespace {

int badness_of(Verdict verdict) {
  return verdict == Verdict::kTampered ? 2 : verdict == Verdict::kExposed ? 1 : 0;
}

}  // namespace

void SearchOutcome::add(std::size_t log_index, Report report, std::int64_t undecided) {
  undecided_ += undecided;
  for (const std::string& warning : warnings_of(report)) warnings_.push_back(prefix_of(log_index) + warning);
  const auto kept = reports_.find(log_index);
  if (kept == reports_.end() || badness_of(report.verdict()) > badness_of(kept->second.verdict())) {
    reports_.insert_or_assign(log_index, std::move(report));
    return;
  }
  Findings& findings = kept->second.findings;
  findings.confine_to({});
  for (const Finding& finding : report.findings.list()) {
    if (std::ranges::count(findings.list(), finding.message(), &Finding::message) == 0) findings.add(finding);
  }
}

Verdict SearchOutcome::verdict() const {
  Verdict worst = Verdict::kIntact;
  for (const auto& each : reports_) worst = std::ranges::max(worst, each.second.verdict(), {}, badness_of);
  return worst;
}

std::string SearchOutcome::take_text(bool was_cut_short) {
  std::string summaries;
  for (const auto& [log_index, report] : reports_) {
    if (badness_of(report.verdict()) <= (was_cut_short ? 1 : 0)) continue;
    summaries += summary_for_people(report);
    for (const std::string& included : warnings_of(report)) told_.insert(prefix_of(log_index) + included);
  }
  if (undecided_ > 0)
    warnings_.push_back(
        fmt::format("A pattern gave up on {} of the messages, and let them through", undecided_));
  return take_warnings() + summaries;
}

std::string SearchOutcome::take_warnings() {
  std::string lines;
  for (const std::string& warning : std::exchange(warnings_, {})) {
    if (told_.insert(warning).second) lines.append("ratchetlog: ").append(warning).append("\n");
  }
  return lines;
}

std::string SearchOutcome::prefix_of(std::size_t log_index) const {
  return logs_.members().size() > 1 ? printable(logs_.members()[log_index].name) + ": " : "";
}

}  // namespace ratchetlog
