#include "verifier/report/page/page.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "verifier/report/page/chart.hpp"
#include "verifier/report/page/sections.hpp"
#include "verifier/report/page/style.hpp"
#include "version.hpp"

namespace ratchetlog {

std::string report_page(const PageFacts& facts) {
  Html sections;
  for (const auto section :
       {verdict_section, timeline_section, findings_section, entries_section, matches_section,
        downtime_section, removals_section, witnesses_section, assumptions_section, evidence_section}) {
    sections += section(facts);
  }
  const Report& report = facts.report;
  // The policy allows the one style sheet and nothing else, so even a slip in escaping would run nothing.
  const Html page = markup(
      R"(<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'sha256-{0}'; base-uri 'none'; form-action 'none'">
<meta name=viewport content="width=device-width, initial-scale=1">
<title>Log integrity report: {1}, {2}</title>
<style>{3}</style>
</head>
<body>
{4}<header><div><p>Log integrity report</p><h1>{1}</h1></div><p>Made {5}<br>by ratchetlog {6}</p></header>
<main>
{7}</main>
<footer>This page is not signed, and anyone could edit it. The proof is in the files listed above: to rely on it, check them again.</footer>
</body>
</html>
)",
      to_base64(sign::Sha256().update(bytes_of(kStyleSheet)).finish()), report.log_name,
      name_of(report.verdict()), Html::trusted(std::string(kStyleSheet)), chart_patterns(),
      moment(facts.request.now), RATCHETLOG_VERSION, sections);
  return std::string(kPageOpening) + page.source();
}

}  // namespace ratchetlog
