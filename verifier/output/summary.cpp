#include "verifier/output/summary.hpp"

#include <fmt/core.h>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/plural.hpp"
#include "verifier/rules/end_check.hpp"

namespace ratchetlog {
namespace {

// The rest are in the JSON form.
constexpr std::size_t kMaxFindingsShown = 50;
constexpr std::size_t kMaxHolesShown = 20;

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<17}{}\n", fmt::format("{}:", label), text);
}

std::string verdict_sentence(const Report& report) {
  const Verdict verdict = report.verdict();
  if (verdict == Verdict::kTampered)
    return "tampered, " + counted(std::ssize(report.findings.list()), "finding");
  if (verdict == Verdict::kExposed)
    return "exposed: no tampering shows, but an intruder could have changed the end of the log";
  std::string sentence = report.complete() ? "intact" : "intact, as far as this part of the log goes";
  if (report.may_be_cut_short()) sentence += ", but its end is unproven and overdue";
  const bool is_shipped = std::ranges::count(report.notes, kShippedEndIsUnproven) > 0;
  if (is_shipped) sentence += ", but these are shipped segments, and later ones may have been removed";
  if (report.not_checked.empty()) return sentence;
  return fmt::format("{}, {} {} could not apply", sentence,
                     report.may_be_cut_short() || is_shipped ? "and" : "but",
                     counted(std::ssize(report.not_checked), "check"));
}

std::string end_sentence(const Report& report) {
  const Extent& extent = *report.extent;
  std::string next = "no deadline is known for the next seal";
  if (extent.next_due) next = "the next seal was due by " + format_for_people(*extent.next_due);
  if (extent.stopped) next = "the daemon stopped there, so no seal was due";
  if (!report.end_is_proven) return "not proven; " + next;
  if (report.may_be_cut_short()) {
    return fmt::format(
        "unproven and overdue; {}. Either this is an old copy, or the daemon is down, or an intruder cut the "
        "last period short",
        next);
  }
  return fmt::format("proven{}; {}", report.end_proven_by.empty() ? "" : " by " + report.end_proven_by, next);
}

std::string protection_line(const Report& report) {
  if (const auto& range = report.step_protected) {
    return line(
        "Protected",
        fmt::format(
            "{}, sealed by {}: no intruder who came after one was sealed can have removed or changed it",
            describe("record", range->records), format_for_people(range->sealed_at)));
  }
  const bool could_have_been = report.findings.empty() && !report.is_of_a_part && report.records() > 0;
  return could_have_been
             ? line("Protected", "no record by step keys, so each only from when its period closed")
             : "";
}

std::string key_lines(const Report& report) {
  std::string out;
  for (const KeyInUse& key : report.keys) {
    if (!key.was_given) continue;
    out +=
        line(key.is_fresh ? "Fresh key" : "Key",
             fmt::format("{:.16}, from period {}; pins a retention of {} and {}", to_hex(key.identity),
                         key.first_period, format_duration(key.policy.min_retention),
                         key.policy.officer ? fmt::format("the officer {:.16}", to_hex(*key.policy.officer))
                                            : "no officer"));
  }
  if (const auto named = std::ranges::count(report.keys, false, &KeyInUse::was_given); named > 0)
    out += line("Key",
                fmt::format("and {} with the same policy, which --json lists", counted(named, "successor")));
  return out;
}

std::vector<std::string> hole_sentences(const Report& report) {
  std::vector<std::string> sentences;
  for (const Hole& hole : std::span(report.holes).first(std::min(report.holes.size(), kMaxHolesShown)))
    sentences.push_back(hole_sentence(hole));
  if (report.holes.size() > kMaxHolesShown) {
    sentences.push_back(fmt::format("{} more ranges are absent, which 'verify --json' lists",
                                    report.holes.size() - kMaxHolesShown));
  }
  return sentences;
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
  for (const std::string& sentence : hole_sentences(report)) out += line("Absent", sentence);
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
      std::string sentence = tally_sentence(tally, trust);
      if (trust == Trust::kTrusted && report.trusted_by_arrival > 0)
        sentence += fmt::format("; {} of them by their arrival at the mirror", report.trusted_by_arrival);
      out += line(kLabels.at(static_cast<std::size_t>(trust)), sentence);
    }
  }
  return out;
}

}  // namespace

std::string hole_sentence(const Hole& hole) {
  std::string advice = "if they were archived, pass the archives too";
  if (const std::vector<std::string>& files = hole.archives; !files.empty()) {
    advice = files.size() == 1 ? "the log says that they are in the archive " + files.front()
                               : fmt::format("the log says that they are in the archives {} to {}",
                                             files.front(), files.back());
  }
  return fmt::format(
      "{}, from {}{}, pruned and in none of the stores; {}", describe("record", hole.records),
      hole.times.first == RowSpan().first ? "before " : format_for_people(hole.times.first) + " to ",
      format_for_people(hole.times.last), advice);
}

std::vector<std::string> warnings_of(const Report& report) {
  std::vector<std::string> warnings = hole_sentences(report);
  for (std::string& each : warnings) each.insert(0, "absent: ");
  for (const std::string& each : report.not_checked) warnings.push_back("not checked: " + each);
  if (!report.about_arrivals.empty()) warnings.push_back("note: " + report.about_arrivals);
  return warnings;
}

std::string summary_for_people(const Report& report) {
  const std::vector<Finding>& findings = report.findings.list();
  if (report.wrong_key) return fmt::format("wrong-key: {}\n", findings.back().message());

  std::string out = line("Verdict", verdict_sentence(report));
  out += line("Log", fmt::format("{}, fingerprint {}", report.log_name, to_hex(report.log)));
  out += key_lines(report);
  out += line("Checked", fmt::format("{} in {}", counted(report.records(), "record"),
                                     counted(report.periods, "period")));
  if (report.extent) {
    out += line("Covers", fmt::format("{} to {}", format_for_people(report.extent->begins_at),
                                      format_for_people(report.extent->ends_at)));
    out += line("End", end_sentence(report));
    out += protection_line(report);
  }
  out += removal_lines(report);
  for (const std::string& sentence : sentences_of(report.attested)) out += line("Vouched for", sentence);
  out += trust_lines(report);
  for (const Finding& finding : std::span(findings).first(std::min(findings.size(), kMaxFindingsShown))) {
    out += line("Finding", fmt::format("{}: {}", name_of(finding.fault), finding.message()));
  }
  if (findings.size() > kMaxFindingsShown) {
    out +=
        line("Finding", fmt::format("and {} more, which --json lists", findings.size() - kMaxFindingsShown));
  }
  for (const std::string& each : report.not_checked) out += line("Not checked", each);
  for (const std::string& note : report.notes) out += line("Note", note);
  return out;
}

}  // namespace ratchetlog
