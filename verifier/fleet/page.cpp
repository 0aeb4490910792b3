#include "verifier/fleet/page.hpp"

#include <algorithm>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "verifier/report/page/plain_words.hpp"
#include "verifier/report/page/sections.hpp"
#include "verifier/report/page/style.hpp"
#include "version.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kItemsOfOneLog = 10;

constexpr std::string_view kFleetStyle = R"css(
.is-intact { --tone: #1c6b43 }
.is-exposed, .is-unchecked { --tone: #8a5a00 }
.is-tampered, .is-missing { --tone: var(--alarm) }
.verdict.is-unchecked, tr.is-unchecked, tr.is-exposed { background: #fff9ea }
.verdict.is-missing, tr.is-missing { background: #fdf4f3 }
tr.is-tampered { font-weight: 400 }
.logs td:first-child { width: 22%; padding-left: .4rem }
.logs th:first-child { padding-left: .4rem }
.logs .word { font-size: .75rem; white-space: nowrap }
.logs td + td { overflow-wrap: normal }
.logs .aside { font-size: .75rem }
.log { margin: 1.1rem 0; padding-left: .9rem; border-left: 3px solid var(--tone); font-size: .9rem }
.log h3 { margin: 0 }
.log h3 .word { margin-left: .5rem; font-size: .75rem }
.log p { margin: .25rem 0 }
@media screen and (max-width: 46rem) {
  .logs thead { display: none }
  .logs tr { display: block; padding: .4rem; border-bottom: 1px solid var(--line) }
  .logs td, .logs td:first-child { display: block; width: auto; padding: 0; border: 0 }
  .logs td[data-name]::before { content: attr(data-name) ": "; color: var(--soft) }
  .log td { overflow-wrap: normal }
}
@media print { .log { break-inside: avoid } }
)css";

// "45 s", "12 min", "3 h 5 min", "40 d 2 h"
std::string rough_length(std::int64_t seconds) {
  const std::int64_t minutes = seconds / 60;
  const std::int64_t hours = minutes / 60;
  if (hours >= 24) return fmt::format("{} d {} h", with_commas(hours / 24), hours % 24);
  if (hours > 0) return fmt::format("{} h {} min", hours, minutes % 60);
  return minutes > 0 ? fmt::format("{} min", minutes) : fmt::format("{} s", seconds);
}

Html remark(const Html& text) { return markup("<br><span class=aside>{}</span>", text); }
Html warning(std::string_view text) { return markup("<br><strong>{}</strong>", text); }

Html lag_cell(const LogOutcome& outcome) {
  const std::optional<Micros> sealed_at = outcome.last_sealed_at();
  if (!sealed_at) return markup("unknown");
  Html cell = outcome.is_dated_in_future()
                  ? markup("<strong>in the future: a clock is wrong</strong>")
                  : Html::text(rough_length(std::max<std::int64_t>(outcome.lag_seconds().value_or(0), 0)));
  cell += remark(moment(*sealed_at));
  if (!outcome.report || !outcome.report->extent) return cell;
  const Extent& extent = *outcome.report->extent;
  if (outcome.may_be_cut_short()) return cell += warning("end unproven and overdue");
  if (extent.is_overdue) return cell += warning("next seal overdue");
  return extent.stopped ? cell += warning("stopped") : cell;
}

Html silences_cell(const Silences& silences) {
  if (silences.count == 0) return markup("none");
  return markup("{}{}", with_commas(silences.count),
                remark(markup("{} in all", rough_length(silences.seconds))));
}

Html retention_cell(const LogHistory& history) {
  const RetainedRecords& retained = history.retained;
  const Micros covered =
      kDrawableTimes.nearest(history.checkpoint.seal.sealed_at) - kDrawableTimes.nearest(retained.oldest_at);
  Html cell = markup("{}{}", rough_length(std::max<Micros>(covered, 0) / kSecond),
                     remark(markup("from {}", moment(retained.oldest_at))));
  if (retained.lacks_beginning) cell += warning("lacks its beginning");
  if (!retained.holes.empty())
    cell += warning("with " + amount_of(std::ssize(retained.holes), "hole", "holes"));
  return cell;
}

Html log_row(const FleetResults& results, std::size_t index) {
  const LogOutcome& outcome = results.outcomes[index];
  const std::optional<LogHistory>& history = outcome.history;
  const Html unknown = markup("unknown");
  Html caveats;
  if (!outcome.state_problem.empty()) caveats += warning("state problem");
  if (outcome.report && !outcome.report->not_checked.empty())
    caveats += remark(markup("not every check applied"));
  if (history && !outcome.passed()) caveats += remark(markup("history as of its last pass"));
  return markup(
      "<tr class=is-{0}><td><a href=#log-{1}><bdi>{2}</bdi></a></td><td><span class=word>{0}</span>{3}</td>"
      "<td data-name=Lag>{4}</td><td data-name=Silences>{5}</td><td data-name=Retention>{6}</td>"
      "<td data-name=\"Last passed in full\">{7}</td></tr>\n",
      name_of(outcome.verdict), index, results.members[index].name, caveats, lag_cell(outcome),
      history ? silences_cell(history->silences) : unknown, history ? retention_cell(*history) : unknown,
      history ? moment(history->checked_in_full_at) : markup("not on record"));
}

Html report_details(const Report& report) {
  Html items = some_items(report.findings.list(), kItemsOfOneLog, [](const Finding& finding) {
    return markup("<strong>{}</strong> (<code>{}</code>): <bdi>{}</bdi>", plain_words(finding.fault).heading,
                  name_of(finding.fault), shortened(finding.message()));
  });
  for (const auto* sentences : {&report.not_checked, &report.notes}) {
    items += some_items(*sentences, kItemsOfOneLog, [](const std::string& sentence) {
      return markup("<bdi>{}</bdi>", shortened(sentence));
    });
  }
  Html out = markup("<p>This run checked {}{}. ", entry_count(report.records()),
                    report.is_of_a_part ? ": only what is new" : ": all that the stores hold");
  if (report.exposed) {
    out += markup("After the break-in that was given, {} can still be trusted. ",
                  entry_count(report.tally(Trust::kTrusted).count));
  }
  if (report.extent && report.extent->is_overdue) {
    out += markup("<strong>{}:</strong> another seal was due by {}. ",
                  report.may_be_cut_short() ? "Its end is unproven and overdue" : "It is overdue",
                  moment(report.extent->next_due.value_or(0)));
  }
  if (!report.end_is_proven) out += markup("Nothing proves where it ends.");
  return markup("{}</p>\n{}", out, items.empty() ? items : markup("<ul>{}</ul>\n", items));
}

Html retention_details(const LogHistory& history) {
  const RetainedRecords& retained = history.retained;
  const char* earlier = retained.lacks_beginning
                            ? "Earlier ones are in none of the stores, and no prune accounts for them."
                        : retained.first_seq > 0 ? "Earlier ones were pruned."
                                                 : "That is from the log's beginning.";
  const Html holes = some_items(retained.holes, kItemsOfOneLog, [](const AbsentRecords& hole) {
    return markup("Pruned, and in none of the stores: {}, from {}.", numbered("record", hole.records),
                  moments({hole.times.first, hole.times.last}));
  });
  return markup(
      "<p>As of {}, its stores held {}, from {}. {} Its key forbids pruning for {}. The older entries were "
      "last read at {}.</p>\n{}",
      moment(history.checked_at), entry_count(retained.count(history.checkpoint.seal.end_seq())),
      moments({retained.oldest_at, history.checkpoint.seal.sealed_at}), earlier,
      format_duration(retained.min_retention), moment(history.checked_in_full_at),
      holes.empty() ? holes : markup("<ul>{}</ul>\n", holes));
}

Html silence_table(const Silences& silences) {
  constexpr std::array kCauses{"Announced stop", "Crash", "Missed deadline", "Files disturbed"};
  if (silences.longest.empty()) return {};
  Html rows;
  for (const Silence& each : silences.longest) {
    const std::string length = each.to < each.from
                                   ? "unknown: the clock went back"
                                   : (each.is_upper_bound ? "at most " : "") + rough_length(each.seconds());
    rows +=
        markup("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
               kCauses.at(static_cast<std::size_t>(each.cause)), moment(each.from), moment(each.to), length);
  }
  const std::int64_t listed = std::ssize(silences.longest);
  return markup(
      "<table><thead><tr><th>Silence</th><th>Last seal before</th><th>Claims to be "
      "back</th><th>Length</th></tr>"
      "</thead>\n<tbody>\n{}</tbody></table>\n{}",
      rows,
      listed < silences.count ? markup("<p class=aside>These are the longest {} of {}.</p>\n", listed,
                                       with_commas(silences.count))
                              : Html());
}

Html log_details(const FleetResults& results, std::size_t index) {
  const FleetMember& member = results.members[index];
  const LogOutcome& outcome = results.outcomes[index];
  Html body;
  if (member.log) {
    body += markup("<p class=aside><code>{}</code> · {}{}</p>\n", to_hex(*member.log),
                   amount_of(std::ssize(member.stores), "store", "stores"),
                   results.has_state && !outcome.was_remembered ? " · no earlier run to compare with" : "");
  }
  body += outcome.report ? report_details(*outcome.report)
                         : markup("<p><strong><bdi>{}</bdi></strong></p>\n", shortened(outcome.message));
  if (!outcome.state_problem.empty())
    body += markup("<p><strong>Its state was not updated:</strong> <bdi>{}</bdi></p>\n",
                   shortened(outcome.state_problem));
  if (outcome.history)
    body += markup("{}{}", retention_details(*outcome.history), silence_table(outcome.history->silences));
  return markup(
      "<div class=\"log is-{0}\" id=log-{1}><h3><bdi>{2}</bdi> <span class=word>{0}</span></h3>\n{3}</div>\n",
      name_of(outcome.verdict), index, member.name, body);
}

Html fleet_verdict(const FleetResults& results) {
  FleetVerdict worst = results.state_problems() > 0 ? FleetVerdict::kUnchecked : FleetVerdict::kIntact;
  std::string totals;
  for (const FleetVerdict verdict : kFleetVerdicts) {
    const std::int64_t count = results.count(verdict);
    if (count == 0) continue;
    worst = std::min(worst, verdict);
    totals += fmt::format("{}{} {}", totals.empty() ? "" : ", ", with_commas(count), name_of(verdict));
  }
  Html caveats;
  const auto add_caveat = [&](std::int64_t count, std::string_view what) {
    if (count > 0) caveats += markup("<strong>For {}, {}.</strong> ", amount_of(count, "log", "logs"), what);
  };
  add_caveat(results.state_problems(), "the state is damaged or could not be written");
  add_caveat(std::ranges::count_if(results.outcomes, &LogOutcome::may_be_cut_short),
             "the end is unproven and overdue");
  add_caveat(
      std::ranges::count_if(results.outcomes,
                            [](const LogOutcome& each) { return each.report && each.report->is_of_a_part; }),
      "this run checked only what is new");
  if (!results.has_state)
    caveats += markup("No earlier run was remembered, so an older copy of a log would pass.");
  return markup(
      "<section id=verdict>\n<div class=\"verdict is-{}\"><p class=word>{}</p>\n<p class=headline>{}: "
      "{}.</p>\n"
      "<p>{}</p></div>\n</section>\n",
      name_of(worst), worst == FleetVerdict::kUnchecked ? "needs attention" : name_of(worst),
      amount_of(std::ssize(results.members), "log", "logs"), totals, caveats);
}

Html reading_guide(const Request& request) {
  Html asked;
  if (!request.partial) asked += markup("Each log had to have its beginning and the proof of its end. ");
  if (request.not_before) asked += markup("Each log had to reach {}. ", moment(*request.not_before));
  if (request.records_since)
    asked += markup("Every entry since {} had to be there. ", moment(*request.records_since));
  if (request.min_retention > 0)
    asked += markup("No entry younger than {} could be pruned. ", format_duration(request.min_retention));
  for (const Digest& seal : request.accepted)
    asked += markup("The seal <code>{}</code> was accepted as honest. ", to_hex(seal));
  asked += request.break_in.time ? markup("A break-in was given as {}.", moment(*request.break_in.time))
                                 : markup("No break-in was assumed.");
  return markup(R"(<ul>
<li><strong>Verdict.</strong> <em>Intact</em>: what was checked is exactly as sealed. <em>Tampered</em>: it is not, or the log does not extend what an earlier run saw. <em>Missing</em>: the log has no store. <em>Unchecked</em>: no verdict was possible. <em>Exposed</em>: an intruder could have changed its end.</li>
<li><strong>Lag</strong> is the age of the last seal in the copy that was checked. An end is <em>unproven and overdue</em> if another seal should have followed: an old copy looks like this, and so does a log that an intruder cut short.</li>
<li><strong>Silences</strong> are times when the daemon, which writes the log, was down or missed a deadline. Their length is the log's own claim. One that still lasts shows as lag.</li>
<li><strong>Retention</strong> runs from the oldest entry in the stores to the last seal.</li>
<li><strong>Last passed in full</strong> is when every entry was last read. A later change to an old entry shows only at the next full check.</li>
</ul>
<p>{}</p>
)",
                asked);
}

}  // namespace

std::string fleet_page(const FleetResults& results, const Request& request) {
  Html rows;
  Html details;
  for (const FleetVerdict verdict : kFleetVerdicts) {
    for (std::size_t index = 0; index < results.members.size(); ++index) {
      if (results.outcomes[index].verdict != verdict) continue;
      rows += log_row(results, index);
      details += log_details(results, index);
    }
  }
  const Html table = markup(
      "<table "
      "class=logs><thead><tr><th>Log</th><th>Verdict</th><th>Lag</th><th>Silences</th><th>Retention</th>"
      "<th>Last passed in full</th></tr></thead>\n<tbody>\n{}</tbody></table>\n",
      rows);
  const std::string style = std::string(kStyleSheet).append(kFleetStyle);
  // The policy allows the one style sheet and nothing else, so even a slip in escaping would run nothing.
  const Html page = markup(
      R"(<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>Log integrity report: the fleet</title>
<style>{}</style>
</head>
<body>
<header><div><p>Log integrity report</p><h1>The fleet</h1></div><p>Made {}<br>by ratchetlog {}</p></header>
<main>
{}{}{}{}</main>
<footer>This page is not signed, and anyone could edit it. The proof is in the stores: to rely on it, check them again.</footer>
</body>
</html>
)",
      to_base64(sign::Sha256().update(bytes_of(style)).finish()), Html::trusted(style), moment(results.now),
      RATCHETLOG_VERSION, fleet_verdict(results), page_section("logs", "Every log", table),
      page_section("reading", "How to read this", reading_guide(request)),
      page_section("details", "Each log in detail", details));
  return std::string(kFleetPageOpening) + page.source();
}

}  // namespace ratchetlog
