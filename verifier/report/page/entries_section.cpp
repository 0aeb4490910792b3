#include "verifier/report/page/sections.hpp"

namespace ratchetlog {
namespace {

// It spans the table, as no sender's text can.
Html divider(std::string_view style, const Html& text) {
  return markup("<tr class={}><td colspan=4>{}</td></tr>\n", style, text);
}

Html skipped(std::int64_t count) {
  return count == 0 ? Html() : divider("skip", markup("{} not shown", entry_count(count)));
}

Html quoted_text(const Quote& quote) {
  if (quote.is_redacted) {
    return markup("<span class=tag>{}</span>",
                  quote.trust == Trust::kTampered ? "removed without a valid order" : "redacted");
  }
  std::string source = quote.host;
  if (!quote.app.empty()) source += (source.empty() ? "" : " ") + quote.app;
  if (!quote.procid.empty()) source += "[" + quote.procid + "]";
  Html out = quote.is_own_event ? markup("<span class=tag>daemon</span> ")
                                : markup("<bdi class=source>{}</bdi> ", source);
  if (quote.is_imported) out = markup("<span class=tag>imported</span> {}", out);
  out += markup("<bdi>{}</bdi>", quote.message);
  if (quote.bytes_left_out == 0) return out;
  return out += markup(" <span class=tag>and {}</span>",
                       amount_of(static_cast<std::int64_t>(quote.bytes_left_out), "more byte", "more bytes"));
}

Html entry_row(const Quote& quote, Micros time) {
  return markup("<tr class=is-{}><td>{}</td><td>{}</td><td>{}</td><td class=said>{}</td></tr>\n",
                name_of(quote.trust), quote.seq, quote.is_redacted ? Html() : moment(time),
                trust_badge(quote.trust), quoted_text(quote));
}

Html entry_table(std::string_view time_heading, const Html& rows) {
  return markup(
      "<p>In the order of the log. A seal shows that a message was received, not that its sender "
      "told the truth.</p>\n<table class=entries><thead><tr><th>Record</th><th>{}</th>"
      "<th>Standing</th><th>Message</th></tr></thead>\n<tbody>\n{}</tbody></table>\n",
      time_heading, rows);
}

Html break_in_divider(const BreakIn& break_in, const Quote& first_after) {
  return divider("alarm", break_in.time && first_after.received_at >= *break_in.time
                              ? markup("Break-in, {}", moment(*break_in.time))
                              : markup("The intruder held the key from here"));
}

}  // namespace

Html entries_section(const PageFacts& facts) {
  const Report& report = facts.report;
  const std::vector<Quote> quotes = facts.data.excerpt.quotes(report);
  if (quotes.empty()) return {};

  Html rows;
  std::int64_t next_place = 0;
  for (const Quote& quote : quotes) {
    rows += skipped(quote.place - std::exchange(next_place, quote.place + 1));
    if (quote.absent_before) {
      rows += divider("alarm", markup("Not in these files: {}", numbered("record", *quote.absent_before)));
    }
    if (quote.is_first_after_break_in) rows += break_in_divider(report.break_in, quote);
    rows += entry_row(quote, quote.received_at);
  }
  rows += skipped(facts.data.excerpt.entries() - next_place);
  rows += divider("skip", markup("The files end here"));

  return page_section("entries", report.exposed ? "Entries around the break-in" : "Entries around the damage",
                      entry_table("Received", rows));
}

Html matches_section(const PageFacts& facts) {
  if (facts.matches == nullptr) return {};
  const Matches& matches = *facts.matches;
  Html body =
      markup("<p>The filters in the command below select {}. The verdict is about the whole log.</p>\n",
             entry_count(matches.count()));
  Html rows;
  for (const Matches::Match& match : matches.first()) rows += entry_row(match.quote, match.time);
  rows += skipped(matches.count() - std::ssize(matches.first()));
  if (!rows.empty()) body += entry_table(matches.time() == TimeKind::kEvent ? "Dated" : "Received", rows);
  return page_section("matches", "Selected entries", body);
}

}  // namespace ratchetlog
