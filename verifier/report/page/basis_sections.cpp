// What the verdict rests on.
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/report/page/sections.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kSentencesShown = 30;

Html sentence_items(const std::vector<std::string>& sentences) {
  return some_items(sentences, kSentencesShown,
                    [](const std::string& sentence) { return markup("<bdi>{}</bdi>", shortened(sentence)); });
}

std::vector<std::string> standing_assumptions(const Request& request, const Report& report) {
  std::vector<std::string> all{
      "The public key is the one that was copied off the host when the log was made. Compare its "
      "fingerprint, below, with your own record.",
      "Each old key was really destroyed, and survives in no backup or snapshot."};
  all.emplace_back(
      report.break_in.time || report.break_in.period
          ? "The intruder did not get in earlier than was given. The log cannot establish that."
          : "Nobody has taken the key. Whoever had could have written what he liked from that time "
            "on, and it would still pass.");
  if (request.checkpoints.empty() && !request.not_before) {
    all.emplace_back(
        "This is the newest copy of the log. No checkpoint or time was given to tell it from an old one.");
  }
  if (request.partial)
    all.emplace_back("The log was allowed to lack its beginning, and the proof of its end.");
  if (request.is_shipped_copy && !request.partial)
    all.emplace_back("These are shipped segments, so the log was allowed to lack the proof of its end.");
  for (const Digest& hash : request.accepted) {
    all.push_back(fmt::format(
        "The seal {} is honest and older than any break-in, on the word of whoever ran the check.",
        to_hex(hash)));
  }
  return all;
}

Html input_row(const HashedInput& input) {
  Html hash = input.sha256 ? markup("<code>{}</code>", to_hex(*input.sha256))
                           : markup("Not hashed: {}.", input.changed ? "it is gone" : "not a regular file");
  if (input.changed) hash += markup("<br><strong>Changed while it was read.</strong>");
  return markup("<tr><td><bdi>{}</bdi><br><span class=aside>{}{}</span></td><td>{}</td></tr>\n", input.name,
                input.role, input.sha256 ? ", " + amount_of(input.size, "byte", "bytes") : "", hash);
}

Html key_row(const LogKey& key, const Report& report) {
  const PublicKeyFile& file = key.file();
  const std::string about = key.log() == report.log
                                ? fmt::format("{}; entries must be kept for {}", file.scheme,
                                              format_duration(file.policy.min_retention))
                                : "of another log, and not used";
  return markup("<tr><td>{}<br><span class=aside>{}</span></td><td><code>{}</code></td></tr>\n", file.name,
                about, file.fingerprint());
}

}  // namespace

Html witnesses_section(const PageFacts& facts) {
  const Html items = sentence_items(sentences_of(facts.report.attested));
  return page_section("witnesses", "What others vouch for",
                      items.empty() ? items : markup("<ul>{}</ul>\n", items));
}

Html assumptions_section(const PageFacts& facts) {
  return page_section(
      "assumptions", "What was assumed",
      markup("<p>The daemon signs, or <em>seals</em>, entries as they arrive. After each short "
             "<em>period</em> it moves to a new key and destroys the old one, so an intruder cannot seal the "
             "past again. The verdict holds if the following do.</p>\n"
             "<ul>{}{}</ul>\n{}",
             sentence_items(standing_assumptions(facts.request, facts.report)),
             sentence_items(facts.report.notes),
             facts.report.not_checked.empty()
                 ? Html()
                 : markup("<h3>What could not be checked</h3>\n<ul id=not-checked>{}</ul>\n",
                          sentence_items(facts.report.not_checked))));
}

Html evidence_section(const PageFacts& facts) {
  Html inputs;
  for (const HashedInput& input : facts.inputs) inputs += input_row(input);
  Html keys;
  for (const LogKeyPtr& key : facts.request.keys) keys += key_row(*key, facts.report);
  Html body = markup(
      "<table class=hashes><thead><tr><th>File</th><th>SHA-256</th></tr></thead>\n<tbody>\n"
      "{}</tbody></table>\n"
      "<table class=hashes><thead><tr><th>Public key</th><th>Fingerprint</th></tr></thead>\n<tbody>\n"
      "{}</tbody></table>\n",
      inputs, keys);
  if (std::ranges::any_of(facts.inputs, &HashedInput::changed)) {
    body += markup(
        "<p>Files change while a daemon writes to them. The verdict is on the log as it stood when the check "
        "began, but the hashes were taken afterwards, and do not identify that state. For evidence, report "
        "on a copy made by <code>ratchetlogctl snapshot</code>.</p>\n");
  }

  Html command;
  for (const std::string& piece : facts.command) {
    command += command.empty() ? Html::text(piece) : markup(" \\\n  {}", piece);
  }
  body += markup(
      "<div class=again><h3>To check again</h3>\n"
      "<p>This command made the report, in the folder <code><bdi>{}</bdi></code>.</p>\n"
      "<pre id=command>{}</pre></div>\n",
      facts.folder, command);
  return page_section("evidence", "What was checked", body);
}

}  // namespace ratchetlog
