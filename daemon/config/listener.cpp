#include "daemon/config/listener.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "daemon/config/listener_url.hpp"
#include "daemon/parse/time_zone.hpp"

namespace ratchetlog {
namespace {

// For readers that know the cause of an Error but not the place.
template <typename Read>
auto read_located(const Assignment& option, Read read) {
  const std::string& text = option.text();
  try {
    return read(text);
  } catch (const Error& error) {
    option.reject(error.what());
  }
}

// An empty list would let everyone in, which is the opposite of what it seems to say.
std::vector<Assignment> some_items(const Assignment& option) {
  auto items = option.items();
  if (items.empty()) option.reject("the list is empty; name someone, or leave the option out");
  return items;
}

// Takes RFC 5425's "sha-1:AB:..", rsyslog's "SHA1:AB:..", openssl's "sha256 Fingerprint=AB:.." and bare hex.
std::string read_fingerprint(const Assignment& option) {
  std::string text = option.text();
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (text.starts_with("SHA")) text.erase(0, text.find_first_of(":=") + 1);
  std::erase(text, ':');
  if (text.find_first_not_of("0123456789ABCDEF") != std::string::npos ||
      (text.size() != 40 && text.size() != 64)) {
    option.reject(
        fmt::format("{:?} is not a SHA-256 or SHA-1 fingerprint, such as sha-256:0A:1B:...", option.value));
  }
  std::string fingerprint = text.size() == 40 ? "sha-1" : "sha-256";
  for (std::size_t i = 0; i < text.size(); i += 2) fingerprint.append(":").append(text, i, 2);
  return fingerprint;
}

unsigned read_mode(const Assignment& option) {
  std::string_view digits = option.text();
  if (digits.starts_with("0o")) digits.remove_prefix(2);
  unsigned mode = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), mode, 8);
  if (error != std::errc() || end != digits.end() || mode > 0777) {
    option.reject(fmt::format("{:?} is not a file mode, such as \"0660\"", option.value));
  }
  return mode;
}

using Words = std::vector<std::string>;

struct ListenerOption {
  std::string_view name;
  bool (*suits)(const ListenerConfig&);
  void (*read)(ListenerConfig&, const Assignment&);
  Words (*show)(const ListenerConfig&);
};

bool suits_tls(const ListenerConfig& listener) { return listener.uses_tls(); }

bool suits_http(const ListenerConfig& listener) { return listener.uses_http(); }

void read_networks(const Assignment& option, std::vector<Network>& networks) {
  for (const auto& item : some_items(option)) networks.push_back(read_located(item, Network::parse));
}

Words show_networks(const std::vector<Network>& networks) {
  Words words;
  for (const Network& network : networks) words.push_back(network.text());
  return words;
}

bool is_on_loopback(const ListenerConfig& listener) {
  const std::optional<IpAddress> address = parse_address(listener.host);
  if (!address) return listener.host == "localhost";
  return Network::parse("127.0.0.0/8").contains(*address) || Network::parse("::1").contains(*address);
}

constexpr std::array<ListenerOption, 14> kListenerOptions{{
    {"allow", [](const ListenerConfig& l) { return !l.uses_path(); },
     [](ListenerConfig& l, const Assignment& a) { read_networks(a, l.allow); },
     [](const ListenerConfig& l) { return show_networks(l.allow); }},
    {"proxy", [](const ListenerConfig& l) { return l.is_stream(); },
     [](ListenerConfig& l, const Assignment& a) { read_networks(a, l.proxies); },
     [](const ListenerConfig& l) { return show_networks(l.proxies); }},
    {"tokens", suits_http,
     [](ListenerConfig& l, const Assignment& a) {
       // The complaint may be sealed, and somebody will put the token itself here.
       if (access(a.path().c_str(), R_OK) != 0)
         a.reject(fmt::format("must name a readable file of tokens: {}", std::strerror(errno)));
       l.tokens = a.path();
     },
     [](const ListenerConfig& l) { return Words{l.tokens}; }},
    {"max_body", suits_http,
     [](ListenerConfig& l, const Assignment& a) { l.max_body = a.size(1 << 10, 256 << 20); },
     [](const ListenerConfig& l) { return Words{format_size(l.max_body)}; }},
    {"timezone", [](const ListenerConfig& l) { return l.protocol != Protocol::kJournal; },
     [](ListenerConfig& l, const Assignment& a) {
       read_located(a, TimeZone::named);
       l.zone = a.value;
     },
     [](const ListenerConfig& l) { return Words{l.zone}; }},
    {"cert", suits_tls, [](ListenerConfig& l, const Assignment& a) { l.tls.cert = a.readable_file(); },
     [](const ListenerConfig& l) { return Words{l.tls.cert}; }},
    {"key", suits_tls, [](ListenerConfig& l, const Assignment& a) { l.tls.key = a.readable_file(); },
     [](const ListenerConfig& l) { return Words{l.tls.key}; }},
    {"ca", suits_tls, [](ListenerConfig& l, const Assignment& a) { l.tls.ca = a.readable_file(); },
     [](const ListenerConfig& l) { return Words{l.tls.ca}; }},
    {"names", suits_tls,
     [](ListenerConfig& l, const Assignment& a) {
       for (const auto& item : some_items(a)) {
         const std::string& name = l.tls.names.emplace_back(item.text());
         if (name.starts_with('.') || name.find('*', name.starts_with("*.") ? 1 : 0) != std::string::npos) {
           item.reject(fmt::format("{:?} is neither a name nor a pattern such as *.example.org", name));
         }
       }
     },
     [](const ListenerConfig& l) { return l.tls.names; }},
    {"fingerprints", suits_tls,
     [](ListenerConfig& l, const Assignment& a) {
       for (const auto& item : some_items(a)) l.tls.fingerprints.push_back(read_fingerprint(item));
     },
     [](const ListenerConfig& l) { return l.tls.fingerprints; }},
    {"receive_buffer", [](const ListenerConfig& l) { return l.protocol == Protocol::kUdp; },
     [](ListenerConfig& l, const Assignment& a) { l.receive_buffer = a.size(4 << 10, 512 << 20); },
     [](const ListenerConfig& l) { return Words{format_size(l.receive_buffer)}; }},
    {"mode", [](const ListenerConfig& l) { return l.protocol == Protocol::kUnix; },
     [](ListenerConfig& l, const Assignment& a) { l.mode = read_mode(a); },
     [](const ListenerConfig& l) { return Words{fmt::format("{:04o}", l.mode)}; }},
    {"start", [](const ListenerConfig& l) { return l.socket() == SocketKind::kNone; },
     [](ListenerConfig& l, const Assignment& a) {
       if (a.text() != "oldest" && a.value != "now") a.reject("must be \"oldest\" or \"now\"");
       l.start_now = a.value == "now";
     },
     [](const ListenerConfig& l) { return Words{l.start_now ? "now" : "oldest"}; }},
    {"multiline", [](const ListenerConfig& l) { return l.protocol == Protocol::kFile; },
     [](ListenerConfig& l, const Assignment& a) {
       if (a.shape == Assignment::Shape::kList) a.reject("takes one pattern; in a URL, write a comma as %2C");
       read_located(a, [](const std::string& source) { return Pattern(source); });
       l.multiline = a.value;
     },
     [](const ListenerConfig& l) { return Words{l.multiline}; }},
}};

void apply_option(ListenerConfig& listener, const Assignment& option) {
  const auto* known = std::ranges::find(kListenerOptions, option.key, &ListenerOption::name);
  if (known == kListenerOptions.end()) {
    std::vector<std::string_view> valid{"url"};
    for (const ListenerOption& each : kListenerOptions) valid.push_back(each.name);
    option.reject_key(valid);
  }
  if (!known->suits(listener))
    option.reject(fmt::format("does not apply to {}://", name_of(listener.protocol)));
  known->read(listener, option);
}

}  // namespace

ListenerConfig read_listener(const Assignment& listener) {
  const auto [url, members] = url_and_members(listener, "udp://127.0.0.1:514");
  auto [result, query] = read_url(url);
  for (const Assignment& option : query) apply_option(result, option);
  for (const Assignment& option : members) apply_option(result, option);
  if (result.uses_tls() && (result.tls.cert.empty() || result.tls.key.empty())) {
    url.reject(
        fmt::format("needs a certificate, as in {}?cert=FILE&key=FILE; `ratchetlogctl make-cert` makes one",
                    result.url()));
  }
  if (!result.tls.names.empty() && result.tls.ca.empty()) {
    url.reject("`names` needs `ca`, since anyone can make a certificate with any name");
  }
  const bool checks_senders = !result.tokens.empty() || !result.tls.ca.empty() ||
                              !result.tls.fingerprints.empty() || !result.allow.empty();
  if (result.uses_http() && !checks_senders && !is_on_loopback(result)) {
    url.reject(fmt::format(
        "{} is not on loopback, so say who may send: add tokens=FILE, client certificates or allow=ADDRESSES",
        result.url()));
  }
  return result;
}

std::string describe(const ListenerConfig& listener) {
  std::string url = listener.url();
  char separator = '?';
  for (const ListenerOption& option : kListenerOptions) {
    const Words words = option.show(listener);
    if (words == option.show({})) continue;
    url += fmt::format("{}{}=", separator, option.name);
    for (const std::string& word : words) url.append(percent_encode(word)).append(",");
    url.pop_back();
    separator = '&';
  }
  return url;
}

}  // namespace ratchetlog
