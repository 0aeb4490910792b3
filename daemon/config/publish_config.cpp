#include "daemon/config/config.hpp"
#include "schema/base/duration.hpp"
#include "schema/files/load.hpp"
#include "schema/log/attest/cosignature.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxAttestersOfAKind = 32;

std::string read_http_url(const Assignment& url) {
  const std::string& text = url.text();
  const bool is_http = text.starts_with("http://") || text.starts_with("https://");
  const std::size_t host = is_http ? text.find("//") + 2 : text.size();
  if (host == text.size() || text.find_first_of("/?#", host) == host ||
      std::ranges::any_of(text, [](char each) { return static_cast<unsigned char>(each) <= ' '; })) {
    url.reject("is not a URL that starts with https:// or http://");
  }
  return text;
}

// `proof` is the member that says whose answers count: "key" or "roots".
AttesterConfig read_attester(const Assignment& table, std::string_view proof) {
  AttesterConfig attester;
  for (const Assignment& member : table.parts) {
    if (member.key == "url") {
      attester.url = read_http_url(member);
    } else if (member.key == "ca") {
      attester.ca = member.path();
    } else if (member.key != proof) {
      member.reject_key({"url", proof, "ca"});
    } else if (proof == "key") {
      attester.key = member.text();
    } else {
      attester.roots = member.path();
    }
  }
  if (attester.url.empty() || (attester.key.empty() && attester.roots.empty()))
    table.reject(
        fmt::format(R"(each needs a url and its {0}, as in {{url = "https://...", {0} = "..."}})", proof));
  try {
    if (!attester.key.empty()) attester.key = WitnessKey(attester.key).get().text();
    if (!attester.roots.empty()) load_tsa_roots(attester.roots);
    if (!attester.ca.empty()) load_tsa_roots(attester.ca);
  } catch (const Error& error) {
    table.reject(error.what());
  }
  return attester;
}

std::vector<AttesterConfig> read_attesters(const Assignment& list, std::string_view proof) {
  const std::vector<Assignment> items = list.items();
  if (items.size() > kMaxAttestersOfAKind) list.reject(fmt::format("takes at most {}", kMaxAttestersOfAKind));
  std::vector<AttesterConfig> attesters;
  for (const Assignment& item : items) {
    AttesterConfig attester = read_attester(item, proof);
    // Two requests to one witness could overtake each other, which would look like a fork.
    const auto is_same = [&](const AttesterConfig& other) {
      return other.url == attester.url || (!other.key.empty() && other.key == attester.key);
    };
    if (std::ranges::any_of(attesters, is_same))
      item.reject(fmt::format("{} repeats an earlier url or key", attester.public_url()));
    attesters.push_back(std::move(attester));
  }
  return attesters;
}

std::vector<std::string> read_publish_command(const Assignment& command) {
  if (command.shape != Assignment::Shape::kList) {
    if (command.is_unlimited()) return {};
    return {"/bin/sh", "-c", command.text()};
  }
  std::vector<std::string> words;
  words.reserve(command.parts.size());
  for (const Assignment& word : command.parts) words.push_back(word.text());
  return words;
}

std::string show_attesters(const std::vector<AttesterConfig>& attesters) {
  return format_list(attesters, [](const AttesterConfig& each) {
    return fmt::format("{} {}{}", each.public_url(), each.key, each.roots.string());
  });
}

}  // namespace

std::string AttesterConfig::public_url() const {
  std::string shown = url;
  const std::size_t host = shown.find("//") + 2;
  // The last "@" of all, as a password may hold any character that its owner forgot to escape.
  if (const std::size_t at = shown.rfind('@'); at != std::string::npos) shown.erase(host, at + 1 - host);
  return shown.substr(0, shown.find_first_of("?#"));
}

std::span<const Setting> publish_settings() {
  static constexpr std::array<Setting, 7> kRows{{
      {"publish.folder",
       [](Config& c, const Assignment& a) {
         c.publish.folder = a.is_unlimited() ? std::nullopt : std::optional(a.path());
       },
       [](const Config& c) {
         return c.publish.folder ? fmt::format("{:?}", c.publish.folder->string()) : "none";
       }},
      // Arguments may hold a password.
      {"publish.command", [](Config& c, const Assignment& a) { c.publish.command = read_publish_command(a); },
       [](const Config& c) {
         return c.publish.command.empty() ? "none" : fmt::format("{:?}", c.publish.command.front());
       }},
      {"publish.witnesses",
       [](Config& c, const Assignment& a) { c.publish.witnesses = read_attesters(a, "key"); },
       [](const Config& c) { return show_attesters(c.publish.witnesses); }},
      {"publish.authorities",
       [](Config& c, const Assignment& a) { c.publish.authorities = read_attesters(a, "roots"); },
       [](const Config& c) { return show_attesters(c.publish.authorities); }},
      {"publish.stamp_interval",
       [](Config& c, const Assignment& a) { c.publish.stamp_interval = a.duration(0, 366 * kDay); },
       [](const Config& c) { return format_duration(c.publish.stamp_interval); }},
      {"publish.timeout",
       [](Config& c, const Assignment& a) { c.publish.timeout = a.duration(100 * kMillisecond, kHour); },
       [](const Config& c) { return format_duration(c.publish.timeout); }},
      {"publish.prune_hold",
       [](Config& c, const Assignment& a) { c.publish.prune_hold = a.duration(0, 366 * kDay); },
       [](const Config& c) { return format_duration(c.publish.prune_hold); }},
  }};
  return kRows;
}

}  // namespace ratchetlog
