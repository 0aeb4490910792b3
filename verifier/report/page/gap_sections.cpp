// What an honest log lacks: what was never received, and what was removed on purpose.
#include "verifier/output/summary.hpp"
#include "verifier/report/page/sections.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kPrunesShown = 10;
constexpr std::size_t kRedactionsShown = 50;

Html outage_table(const Outages& outages) {
  const std::int64_t total = outages.stops() + outages.crashes();
  if (total == 0)
    return markup("<p>The log tells of no time when the daemon, which writes it, was down.</p>\n");
  Html rows;
  for (const Outage& outage : outages.listed()) {
    const char* cause = outage.crashed            ? "Crash"
                        : outage.follows_creation ? "Announced stop, on creating the log"
                                                  : "Announced stop";
    rows += markup("<tr><td>{}</td><td>{}</td><td>{}</td></tr>\n", cause, moment(outage.last_seal),
                   moment(outage.back));
  }
  const std::int64_t listed = std::ssize(outages.listed());
  return markup(
      "<p>The daemon, which writes the log, started after {} and {}. Nothing was recorded while it was down, "
      "and a crash can lose messages. <strong>How long it was down is not proven:</strong> whoever took the "
      "key meanwhile could have made that up.</p>\n"
      "<table><thead><tr><th>Cause</th><th>Last seal before</th><th>Claims to be back</th></tr></thead>\n"
      "<tbody>\n{}</tbody></table>\n{}",
      amount_of(outages.stops(), "announced stop", "announced stops"),
      amount_of(outages.crashes(), "crash", "crashes"), rows,
      listed < total
          ? markup("<p class=aside>These are {} of {}, from the end of the log or around the break-in.</p>\n",
                   listed, with_commas(total))
          : Html());
}

Html warning_table(const PageData& data) {
  Html rows;
  for (const auto& [kind, warnings] : data.warnings) {
    const Quote& last = warnings.last;
    rows += markup(
        "<tr><td class=said><bdi>{}</bdi></td><td>{}</td><td>{}<br>{}</td><td "
        "class=said><bdi>{}</bdi></td></tr>\n",
        kind, with_commas(warnings.count), moment(last.received_at), trust_badge(last.trust), last.message);
  }
  if (rows.empty()) return rows;
  return markup(
      "<h3>What the daemon warned of</h3>\n"
      "<table class=warnings><thead><tr><th>Warning</th><th>Count</th><th>The last</th>"
      "<th>It said</th></tr></thead>\n<tbody>\n{}</tbody></table>\n",
      rows);
}

Html prune_list(const Report& report) {
  if (report.prunes.empty()) return {};
  const std::vector<Prune> newest_first(report.prunes.rbegin(), report.prunes.rend());
  return markup(
      "<p>Pruning deletes the oldest entries, and seals a note that says so. One that came too early would "
      "be among the findings.</p>\n<ul>{}</ul>\n",
      some_items(newest_first, kPrunesShown, [](const Prune& prune) {
        return markup("At {}, the entries of {} were pruned.", moment(prune.sealed_at),
                      numbered("period", {0, prune.before_period - 1}));
      }));
}

Html hole_list(const Report& report) {
  if (report.holes.empty()) return {};
  return markup(
      "<p>These entries are <strong>in none of the files</strong>, so this report says nothing of them. If "
      "they "
      "were archived, the archive was left out or is not whole.</p>\n<ul id=holes>{}</ul>\n",
      some_items(report.holes, kPrunesShown,
                 [](const Hole& hole) { return markup("<bdi>{}</bdi>", shortened(hole_sentence(hole))); }));
}

Html redaction_list(const Report& report) {
  if (report.redacted == 0) return {};
  const auto describe = [](const Redaction& order) {
    return markup(
        "Record {}, by an order dated {}{}", order.seq, moment(order.ordered_at),
        order.reason.empty() ? markup(".") : markup(": <q><bdi>{}</bdi></q>", shortened(order.reason)));
  };
  return markup(
      "<p>The content of {} was redacted, by order of the officer whom the public key "
      "names.</p>\n<ul>{}</ul>\n",
      entry_count(report.redacted),
      some_items(report.redactions, kRedactionsShown, describe,
                 report.redacted - std::ssize(report.redactions)));
}

}  // namespace

Html downtime_section(const PageFacts& facts) {
  const std::optional<Extent>& extent = facts.report.extent;
  if (!extent) return {};
  Html end = markup("The last seal is dated {}", moment(extent->ends_at));
  if (extent->stopped) {
    end += markup(", and announces a stop");
  } else if (extent->next_due) {
    end += markup(", and the next was due by {}", moment(*extent->next_due));
  }
  return page_section(
      "downtime", "Gaps in recording",
      markup("{}<p>{}.</p>\n{}", outage_table(facts.data.outages), end, warning_table(facts.data)));
}

Html removals_section(const PageFacts& facts) {
  return page_section(
      "removals", "What was removed on purpose",
      markup("{}{}{}", prune_list(facts.report), hole_list(facts.report), redaction_list(facts.report)));
}

}  // namespace ratchetlog
