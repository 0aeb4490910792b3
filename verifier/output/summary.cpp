#include "verifier/output/summary.hpp"

#include <fmt/core.h>

#include "schema/text/codecs.hpp"
#include "schema/text/escape.hpp"
#include "schema/text/plural.hpp"
#include "schema/time/calendar.hpp"

namespace ratchetlog {
namespace {

// The rest are in the JSON form.
constexpr std::size_t kMaxFindingsShown = 50;

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<17}{}\n", fmt::format("{}:", label), text);
}

std::string verdict_sentence(const Report& report) {
  const Verdict verdict = report.verdict();
  if (verdict == Verdict::kTampered)
    return "tampered, " + counted(std::ssize(report.findings.list()), "finding");
  if (verdict == Verdict::kExposed)
    return "exposed: no tampering shows, but an intruder could have changed the end of the log";
  return report.complete() ? "intact" : "intact, as far as this part of the log goes";
}

std::string end_sentence(const Report& report) {
  const Extent& extent = *report.extent;
  std::string next = "no deadline is known for the next seal";
  if (extent.next_due) next = "the next seal was due by " + format_for_people(*extent.next_due);
  if (extent.stopped) next = "the daemon stopped there, so no seal was due";
  return fmt::format("{}; {}", report.end_is_proven ? "proven" : "not proven", next);
}

std::string tally_sentence(const Tally& tally, Trust trust) {
  if (tally.count == 0) return "none";
  const bool unbroken =
      static_cast<std::uint64_t>(tally.seqs.last) - static_cast<std::uint64_t>(tally.seqs.first) ==
      static_cast<std::uint64_t>(tally.count - 1);
  return fmt::format("{} ({}{}), {} {} to {}", tally.count, unbroken ? "" : "among ",
                     describe("record", tally.seqs), trust == Trust::kTrusted ? "received" : "dated",
                     format_for_people(tally.earliest), format_for_people(tally.latest));
}

std::string removal_lines(const Report& report) {
  std::string out;
  if (!report.prunes.empty()) {
    const Prune& last = report.prunes.back();
    out += line("Pruned", fmt::format("{}, {}at {}", describe("period", {0, last.before_period - 1}),
                                      report.prunes.size() > 1 ? "in steps that --json lists, the last " : "",
                                      format_for_people(last.sealed_at)));
  }
  const std::size_t shown = std::min(report.redactions.size(), kMaxFindingsShown);
  for (const Redaction& order : std::span(report.redactions).first(shown)) {
    out += line("Redacted", fmt::format("record {}, by an order of {}: {}", order.seq,
                                        format_for_people(order.ordered_at), printable(order.reason)));
  }
  if (const std::int64_t more = report.redacted - static_cast<std::int64_t>(shown); more > 0) {
    out += line("Redacted", fmt::format("and {} more, which --json lists", more));
  }
  return out;
}

std::string trust_lines(const Report& report) {
  const BreakIn& break_in = report.break_in;
  std::string out;
  if (break_in.time) out += line("Break-in", "at " + format_for_people(*break_in.time));
  if (break_in.period) out += line("Break-in", fmt::format("with the key of period {}", *break_in.period));
  const bool was_broken_into = break_in.time || break_in.period;
  if (!was_broken_into && report.findings.empty()) return out;

  constexpr std::array kLabels{"Trusted", "Suspect", "Post-compromise", "Tampered"};
  for (const Trust trust : kTrustLevels) {
    const Tally& tally = report.tally(trust);
    if (tally.count > 0 || trust == Trust::kTrusted || (was_broken_into && trust != Trust::kTampered)) {
      out += line(kLabels.at(static_cast<std::size_t>(trust)), tally_sentence(tally, trust));
    }
  }
  return out;
}

}  // namespace

std::string summary_for_people(const Report& report) {
  const std::vector<Finding>& findings = report.findings.list();
  if (report.wrong_key) return fmt::format("wrong-key: {}\n", findings.back().message());

  std::string out = line("Verdict", verdict_sentence(report));
  out += line("Log", fmt::format("{}, fingerprint {}", report.log_name, to_hex(report.log)));
  out += line("Checked", fmt::format("{} in {}", counted(report.records(), "record"),
                                     counted(report.periods, "period")));
  if (report.extent) {
    out += line("Covers", fmt::format("{} to {}", format_for_people(report.extent->begins_at),
                                      format_for_people(report.extent->ends_at)));
    out += line("End", end_sentence(report));
  }
  out += removal_lines(report);
  for (const std::string& sentence : report.attested.sentences()) out += line("Vouched for", sentence);
  out += trust_lines(report);
  for (const Finding& finding : std::span(findings).first(std::min(findings.size(), kMaxFindingsShown))) {
    out += line("Finding", fmt::format("{}: {}", name_of(finding.fault), finding.message()));
  }
  if (findings.size() > kMaxFindingsShown) {
    out +=
        line("Finding", fmt::format("and {} more, which --json lists", findings.size() - kMaxFindingsShown));
  }
  for (const std::string& note : report.notes) out += line("Note", note);
  return out;
}

}  // namespace ratchetlog
