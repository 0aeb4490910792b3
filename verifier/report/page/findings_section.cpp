#include "verifier/report/page/plain_words.hpp"
#include "verifier/report/page/sections.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kFindingsOfOneKind = 10;

}  // namespace

Html findings_section(const PageFacts& facts) {
  std::map<Fault, std::vector<const Finding*>> by_kind;
  for (const Finding& finding : facts.report.findings.list()) by_kind[finding.fault].push_back(&finding);

  const auto details = [&](const Finding* finding) {
    const auto times = facts.data.seal_times.times_of(*finding);
    return markup("<bdi>{}</bdi>{}", shortened(finding->message()),
                  times ? markup(" <span class=aside>· near {}</span>", moments(*times)) : Html());
  };
  Html body;
  for (const auto& [fault, findings] : by_kind) {
    const PlainWords words = plain_words(fault);
    body +=
        markup("<div class=finding><h3>{} <code>{}</code></h3><p>{}</p>\n<ul>{}</ul></div>\n", words.heading,
               name_of(fault), words.meaning, some_items(findings, kFindingsOfOneKind, details));
  }
  if (body.empty()) body = markup("<p>None. Every seal is genuine, and every entry matches its seal.</p>\n");
  return page_section("findings", "Findings", body);
}

}  // namespace ratchetlog
