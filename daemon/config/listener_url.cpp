#include "daemon/config/listener_url.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace ratchetlog {
namespace {

// "udp://, tcp:// or ...".
std::string all_url_schemes() {
  std::string list;
  for (const ProtocolTraits& each : kProtocols)
    list += fmt::format("{}{}://",
                        list.empty()                  ? ""
                        : &each == &kProtocols.back() ? " or "
                                                      : ", ",
                        each.scheme);
  return list;
}

// Removes and returns what comes before `separator`, and removes that too.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + separator.size()));
  return front;
}

Assignment part_of(const Assignment& url, std::string_view key, std::string value) {
  return {.origin = url.origin, .key = std::string(key), .base = url.base, .value = std::move(value)};
}

Assignment read_query_option(const Assignment& url, std::string_view text) {
  const std::string_view key = take_until(text, "=");
  if (text.find(',') == std::string_view::npos) return part_of(url, key, percent_decode(text));
  Assignment list = part_of(url, key, "");
  list.shape = Assignment::Shape::kList;
  while (!text.empty()) list.parts.push_back(part_of(url, key, percent_decode(take_until(text, ","))));
  return list;
}

}  // namespace

void read_host_and_port(const Assignment& url, std::string_view rest, ListenerConfig& listener) {
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.empty()) url.reject(fmt::format("{:?} lacks HOST:PORT", url.value));
  const bool bracketed = rest.starts_with('[') && rest.find(']') != std::string_view::npos;
  if (!bracketed && std::ranges::count(rest, ':') > 1) {
    url.reject(fmt::format("in {:?}, an IPv6 address goes in brackets, as in [::1]:514", url.value));
  }
  const std::size_t end = bracketed ? rest.find(']') + 1 : std::min(rest.size(), rest.find(':'));
  listener.host = bracketed ? rest.substr(1, end - 2) : rest.substr(0, end);
  if (listener.host.empty()) listener.host = "*";
  rest.remove_prefix(end);

  const auto in_host = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view(".-_:%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  // The resolver would read a lone number, meant as a port, as an address.
  const bool number = listener.host.find_first_not_of("0123456789") == std::string::npos;
  if (number || (listener.host != "*" && !std::ranges::all_of(listener.host, in_host)) ||
      !(rest.empty() || rest.starts_with(':'))) {
    url.reject(fmt::format("{:?} does not end in HOST:PORT, such as 127.0.0.1:514", url.value));
  }
  if (!rest.empty()) {
    listener.port =
        static_cast<std::uint16_t>(part_of(url, "port", std::string(rest.substr(1))).count(0, 65535));
  }
}

std::string ListenerConfig::url() const {
  if (uses_path()) return fmt::format("{}://{}", name_of(protocol), percent_encode(path.string()));
  const bool ipv6 = host.find(':') != std::string::npos;
  return fmt::format("{}://{}:{}", name_of(protocol), ipv6 ? "[" + host + "]" : host, port);
}

ListenerUrl read_url(const Assignment& url) {
  std::string_view query = url.text();
  std::string_view rest = take_until(query, "?");
  const std::string name(take_until(rest, "://"));
  const auto* scheme = std::ranges::find_if(
      kProtocols, [&](const ProtocolTraits& each) { return strcasecmp(each.scheme, name.c_str()) == 0; });
  if (scheme == kProtocols.end()) {
    url.reject(fmt::format("{:?} does not start with {}", url.value, all_url_schemes()));
  }

  ListenerUrl result{.address = {.protocol = scheme->protocol, .port = scheme->usual_port}};
  if (!result.address.uses_path()) {
    read_host_and_port(url, rest, result.address);
  } else if (!rest.empty()) {
    result.address.path = std::filesystem::absolute(part_of(url, "path", percent_decode(rest)).path());
  } else if (scheme->protocol == Protocol::kUnix) {
    url.reject("unix:// needs a path, as in unix:///run/ratchetlog/syslog");
  }
  std::error_code unseen;
  if (scheme->protocol == Protocol::kFile &&
      (rest.empty() || rest.ends_with('/') || std::filesystem::is_directory(result.address.path, unseen))) {
    url.reject("file:// needs a file or a pattern of files, as in file:///var/log/nginx/*.log");
  }
  if (scheme->protocol == Protocol::kFile && rest.find("**") != std::string_view::npos)
    url.reject("** is not supported; give one * for each level of folders, as in /var/log/pods/*/*/*.log");
  result.options = read_query(url, query);
  return result;
}

std::pair<Assignment, std::vector<Assignment>> url_and_members(const Assignment& item,
                                                               std::string_view example) {
  if (item.shape != Assignment::Shape::kTable) return {item, {}};
  std::vector<Assignment> members = item.parts;
  const auto found = std::ranges::find(members, "url", &Assignment::key);
  if (found == members.end()) item.reject(fmt::format("needs a url, such as url = {:?}", example));
  Assignment url = std::move(*found);
  members.erase(found);
  return {std::move(url), std::move(members)};
}

std::vector<Assignment> read_query(const Assignment& url, std::string_view query) {
  std::vector<Assignment> options;
  while (!query.empty()) options.push_back(read_query_option(url, take_until(query, "&")));
  return options;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escape = text.size() >= 3 && text[0] == '%' &&
                        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escape ? 3 : 1);
  }
  return decoded;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte <= ' ' || byte == 0x7f || c == '%' || c == '?' || c == '&' || c == ',') {
      encoded += fmt::format("%{:02X}", byte);
    } else {
      encoded += c;
    }
  }
  return encoded;
}

}  // namespace ratchetlog
