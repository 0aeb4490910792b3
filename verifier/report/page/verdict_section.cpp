#include <cctype>

#include "verifier/report/page/plain_words.hpp"
#include "verifier/report/page/sections.hpp"

namespace ratchetlog {
namespace {

std::string faults_in_a_clause(const Report& report) {
  std::set<Fault> faults;
  for (const Finding& finding : report.findings.list()) faults.insert(finding.fault);
  std::vector<std::string> clauses;
  for (const Fault fault : faults) {
    std::string& clause = clauses.emplace_back(plain_words(fault).heading);
    clause[0] = static_cast<char>(std::tolower(clause[0]));
  }
  if (clauses.size() == 1) return clauses[0];
  if (clauses.size() == 2) return fmt::format("{}, and {}", clauses[0], clauses[1]);
  return fmt::format("{}, {}, and more", clauses[0], clauses[1]);
}

std::string headline_of(const Report& report) {
  if (report.wrong_key)
    return "Nothing could be checked: either the key is the wrong one, or the log was replaced.";
  switch (report.verdict()) {
    case Verdict::kTampered: return fmt::format("This log fails its check: {}.", faults_in_a_clause(report));
    case Verdict::kExposed:
      return "No tampering shows, but an intruder could have changed the end of this log.";
    case Verdict::kIntact: break;
  }
  return fmt::format(
      "{} is intact: its {} exactly as sealed{}.", report.complete() ? "This log" : "This part of the log",
      amount_of(report.records(), "entry is", "entries are"),
      report.redacted > 0
          ? fmt::format(", apart from {}", amount_of(report.redacted, "redaction", "redactions"))
          : "");
}

// What a reader of the headline alone might otherwise take too much from.
Html caveats_of(const PageFacts& facts) {
  const Report& report = facts.report;
  Html out;
  if (report.verdict() != Verdict::kIntact && report.records() > 0) {
    const std::int64_t trusted = report.tally(Trust::kTrusted).count;
    out += markup("<strong>{} of its {} can still be trusted.</strong> ",
                  trusted == 0 ? "None" : with_commas(trusted), entry_count(report.records()));
  }
  if (report.extent)
    out += markup("It covers {}. ", moments({report.extent->begins_at, report.extent->ends_at}));
  if (report.break_in.time) out += markup("The break-in was given as {}. ", moment(*report.break_in.time));
  if (report.break_in.period) {
    out += markup("The intruder is taken to hold the key from period {} on. ", *report.break_in.period);
  }
  if (!report.extent) return out;
  if (!report.break_in.time && !report.break_in.period) out += markup("No break-in was assumed. ");
  if (!report.starts_at_beginning) out += markup("Its beginning was not among the files. ");
  if (!report.end_is_proven) out += markup("Nothing proves that it ended there. ");
  if (report.may_be_cut_short()) {
    out += markup(
        "<strong>Its end is unproven and overdue:</strong> another seal was due by {}. A copy looks like "
        "this, and so "
        "does a log whose last period an intruder cut short. ",
        moment(*report.extent->next_due));
  }
  if (const auto& range = report.step_protected) {
    out += markup(
        "Entries {} to {} were each protected as soon as they were sealed: no later intruder can have "
        "removed or changed one. ",
        range->records.first, range->records.last);
  }
  if (!report.prunes.empty()) out += markup("Older entries were <a href=#removals>pruned</a>. ");
  if (report.has_inner_hole)
    out += markup(
        "<strong>Entries from the middle of it are <a href=#removals>in none of the files</a>.</strong> ");
  if (!report.not_checked.empty())
    out += markup("<strong>Some checks <a href=#assumptions>could not apply</a>.</strong> ");
  if (report.redacted > 0) out += markup("Some content was <a href=#removals>redacted</a>. ");
  if (facts.data.outages.crashes() > 0 || facts.data.warnings.contains("dropped")) {
    out += markup("Some messages <a href=#downtime>may never have been recorded</a>. ");
  }
  if (std::ranges::any_of(facts.inputs, &HashedInput::changed)) {
    out += markup("Some <a href=#evidence>files changed</a> while they were read. ");
  }
  return out;
}

const char* meaning_of_trusted(const PageFacts& facts) {
  const BreakIn& break_in = facts.report.break_in;
  if (facts.report.trusted_by_arrival > 0)
    return "Out of the intruder's reach by the break-in. For some, that rests on when they reached the "
           "mirror.";
  if (break_in.time && facts.request.attesters) return "Others vouched for them before the break-in.";
  return break_in.time || break_in.period ? "Sealed with a key that was destroyed before the break-in."
                                          : "Exactly as they were sealed.";
}

Html tally_card(const PageFacts& facts, Trust trust) {
  const std::array meanings{
      meaning_of_trusted(facts),
      "An intruder may have held their key. They may be true, forged, or what is left of more.",
      "From after the break-in. The intruder could have written anything.",
      "Changed or added since sealing. Entries that are gone are not counted here."};
  const Tally& tally = facts.report.tally(trust);
  const Html dates = tally.count == 0 || trust == Trust::kTampered
                         ? Html()
                         : markup("<p class=dates>{}</p>", moments({tally.earliest, tally.latest}));
  return markup("<div id=count-{}>{}<b>{}</b><p>{}</p>{}</div>\n", name_of(trust), trust_badge(trust),
                with_commas(tally.count), meanings.at(static_cast<std::size_t>(trust)), dates);
}

}  // namespace

Html verdict_section(const PageFacts& facts) {
  const Report& report = facts.report;
  Html cards;
  if (report.verdict() != Verdict::kIntact && report.records() > 0) {
    for (const Trust trust : kTrustLevels) cards += tally_card(facts, trust);
    cards = markup("<div class=cards>\n{}</div>\n", cards);
  }
  return markup(
      "<section id=verdict>\n<div class=\"verdict is-{0}\"><p class=word>{1}</p>\n<p class=headline>{2}</p>\n"
      "<p>{3}</p></div>\n{4}</section>\n",
      name_of(report.verdict()), report.wrong_key ? "wrong key" : name_of(report.verdict()),
      headline_of(report), caveats_of(facts), cards);
}

}  // namespace ratchetlog
