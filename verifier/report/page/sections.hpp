// The parts of the page, from top to bottom. One with nothing to say is empty.
#pragma once

#include "verifier/report/page/page.hpp"
#include "verifier/report/page/words.hpp"

namespace ratchetlog {

Html verdict_section(const PageFacts& facts);
Html timeline_section(const PageFacts& facts);
Html findings_section(const PageFacts& facts);
Html entries_section(const PageFacts& facts);
Html matches_section(const PageFacts& facts);
Html downtime_section(const PageFacts& facts);
Html removals_section(const PageFacts& facts);
Html witnesses_section(const PageFacts& facts);
Html assumptions_section(const PageFacts& facts);
Html evidence_section(const PageFacts& facts);

inline Html page_section(std::string_view id, std::string_view heading, const Html& body) {
  return body.empty() ? body : markup("<section id={}>\n<h2>{}</h2>\n{}</section>\n", id, heading, body);
}

// List items for at most `most` of them, and one that counts the rest, with any `unlisted` ones.
template <typename Item, typename Describe>
Html some_items(const std::vector<Item>& items, std::size_t most, Describe describe,
                std::int64_t unlisted = 0) {
  Html out;
  for (const Item& item : std::span(items).first(std::min(items.size(), most))) {
    out += markup("<li>{}</li>\n", describe(item));
  }
  const std::int64_t rest =
      std::ssize(items) - static_cast<std::int64_t>(std::min(items.size(), most)) + unlisted;
  if (rest == 0) return out;
  return out +=
         markup("<li>And {} more; see <code>ratchetlog verify --json</code>.</li>\n", with_commas(rest));
}

// A sentence of the verifier's, which can quote a hostile store at any length.
inline std::string shortened(std::string_view text) {
  const std::string_view start = first_bytes(text, 600);
  return std::string(start) + (start.size() < text.size() ? "…" : "");
}

}  // namespace ratchetlog
