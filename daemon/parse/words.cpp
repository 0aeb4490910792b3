#include "daemon/parse/words.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "schema/log/format/record.hpp"

namespace ratchetlog {
namespace {

// A word's kinds of byte are gathered in one pass, as a union of these.
enum ByteKind : unsigned {
  kLetterByte = 1U << 0,
  kDigitByte = 1U << 1,
  kJoinerByte = 1U << 2,   // . - _
  kOddHostByte = 1U << 3,  // / @ and all beyond ASCII
  kColonByte = 1U << 4,
  kTagOnlyByte = 1U << 5,
  kForeignByte = 1U << 6,  // In neither hosts nor tags.
};

constexpr auto kByteKinds = [] {
  std::array<std::uint8_t, 256> kinds{};
  for (std::size_t byte = 0; byte < kinds.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    const auto among = [c](std::string_view set) { return set.find(c) != std::string_view::npos; };
    kinds[byte] = Scanner::is_letter(c)         ? kLetterByte
                  : Scanner::is_digit(c)        ? kDigitByte
                  : among(".-_")                ? kJoinerByte
                  : among("/@") || byte >= 0x80 ? kOddHostByte
                  : c == ':'                    ? kColonByte
                  : among("()+#$~*\\")          ? kTagOnlyByte
                                                : kForeignByte;
  }
  return kinds;
}();

unsigned kind_of_byte(char c) { return kByteKinds[static_cast<unsigned char>(c)]; }

bool is_number(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, Scanner::is_digit);
}

bool is_ipv6_address(std::string_view word) {
  Scanner text(word);
  const std::string_view address = text.take_while([](char c) { return kind_of_byte(c) != kForeignByte; });
  if (text.take('%'))
    text.take_while([](char c) { return kind_of_byte(c) <= kJoinerByte; });  // The interface.
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (!text.at_end() || address.size() >= terminated.size()) return false;
  address.copy(terminated.data(), address.size());
  in6_addr ignored{};
  return inet_pton(AF_INET6, terminated.data(), &ignored) == 1;
}

template <std::size_t Count>
std::optional<std::size_t> place_among(const std::array<std::string_view, Count>& names,
                                       std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - names.begin()));
}

}  // namespace

bool is_level_word(std::string_view word) {
  const auto is = [word](std::string_view level) {
    return word.size() == level.size() && std::equal(word.begin(), word.end(), level.begin(),
                                                     [](char a, char b) { return (a | 0x20) == b; });
  };
  switch (word.empty() ? 0 : word.front() | 0x20) {
    case 'a': return is("alert");
    case 'c': return is("crit") || is("critical");
    case 'd': return is("debug");
    case 'e': return is("err") || is("error") || is("emerg") || is("emergency");
    case 'f': return is("fatal");
    case 'i': return is("info");
    case 'n': return is("notice");
    case 's': return is("severe");
    case 't': return is("trace");
    case 'v': return is("verbose");
    case 'w': return is("warn") || is("warning");
    default: return false;
  }
}

std::optional<std::uint8_t> severity_named(std::string_view word) {
  static constexpr std::array<std::string_view, 8> kLevels{
      "emerg emergency panic",
      "alert",
      "crit critical fatal fata ftl dpanic",
      "err error erro eror severe",
      "warn warning wrn",
      "notice note",
      "info information informational inf",
      "debug debu dbug dbg trace trac trce trc verbose vrb fine finer finest"};
  std::array<char, 13> lower{};
  if (word.size() < 3 || word.size() > lower.size()) return std::nullopt;
  std::ranges::transform(word, lower.begin(), Scanner::to_lower);
  for (std::size_t severity = 0; severity < kLevels.size(); ++severity) {
    if (is_listed({lower.data(), word.size()}, kLevels[severity])) return static_cast<std::uint8_t>(severity);
  }
  return std::nullopt;
}

std::optional<std::uint8_t> take_level(Scanner& text) {
  Scanner ahead = text;
  const bool bracketed = ahead.take_one_of("[<");
  const std::string_view word = ahead.take_letters();
  std::optional<std::uint8_t> priority;
  if (int value = 0;
      word.size() == 2 && ahead.take('(') && ahead.take_number<1, 3>(value) && ahead.take(')')) {
    ahead.take("[+]");
    if (value < 192) priority = static_cast<std::uint8_t>(value);
  } else if (is_level_word(word)) {
    priority = user_priority(severity_named(word).value_or(0));
  }
  if (!priority || (bracketed && !ahead.take_one_of("]>"))) return std::nullopt;
  ahead.take(':');
  if (!ahead.at_word_end()) return std::nullopt;
  text = ahead;
  return priority;
}

bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool at_name_end(const Scanner& text) {
  const char next = text.peek();
  if (next == '.' || next == '-' || next == '/') return !Scanner::is_alphanumeric(text.peek(1));
  return !Scanner::is_alphanumeric(next) && next != '_' && next != '=' &&
         static_cast<unsigned char>(next) < 0x80;
}

bool has_clock_time(std::string_view word) {
  for (std::size_t at = word.find(':', 1); at != std::string_view::npos; at = word.find(':', at + 1)) {
    Scanner rest(word.substr(at + 1));
    int ignored = 0;
    if (Scanner::is_digit(word[at - 1]) && rest.take_number<2>(ignored) && rest.take(':') &&
        rest.take_number<2>(ignored)) {
      return true;
    }
  }
  return false;
}

bool tag_follows(Scanner text) { return text.take_blanks() && take_tag(text); }

HostShape host_shape(std::string_view word) {
  if (word.empty() || word.size() > Record::kMaxName) return HostShape::kNone;
  unsigned kinds = 0;
  for (const char c : word) kinds |= kind_of_byte(c);

  if ((kinds & kColonByte) != 0) return is_ipv6_address(word) ? HostShape::kMachine : HostShape::kNone;
  if ((kinds & (kTagOnlyByte | kForeignByte)) != 0 || word.front() == '/' ||
      kind_of_byte(word.front()) == kJoinerByte) {
    return HostShape::kNone;
  }
  if ((kinds & kOddHostByte) != 0) return HostShape::kOdd;
  if (kinds == kLetterByte) return is_level_word(word) ? HostShape::kNone : HostShape::kWord;
  // One container in 280 has a hexadecimal name without a letter.
  if (kinds == kDigitByte) return word.size() == 12 ? HostShape::kOdd : HostShape::kNone;
  if ((kinds & kLetterByte) == 0 && std::ranges::count(word, '.') != 3) return HostShape::kNone;
  return kind_of_byte(word.back()) == kJoinerByte ? HostShape::kOdd : HostShape::kMachine;
}

std::optional<Tag> take_tag(Scanner& text) {
  Scanner ahead = text;
  unsigned kinds = 0;
  Tag tag;
  tag.app = ahead.take_while([&kinds](char c) {
    const unsigned kind = kind_of_byte(c);
    kinds |= kind;
    return kind != kForeignByte;
  });
  if (tag.app.ends_with(':') && ahead.at_word_end()) {
    // Only a pid marks out a name with a colon inside, or one without a letter.
    tag.app.remove_suffix(1);
    if ((kinds & kLetterByte) == 0 || tag.app.find(':') != std::string_view::npos || is_level_word(tag.app)) {
      return std::nullopt;
    }
  } else if (ahead.take('[') && !tag.app.ends_with(':')) {
    tag.procid = ahead.take_while([](char c) { return kind_of_byte(c) != kForeignByte; });
    if (!ahead.take(']')) return std::nullopt;
    if (!ahead.take(':') && !(ahead.at_word_end() && (kinds & kColonByte) == 0 && is_number(tag.procid))) {
      return std::nullopt;
    }
  } else {
    return std::nullopt;
  }
  if (tag.app.empty() || tag.app.size() > Record::kMaxName || tag.procid.size() > Record::kMaxName) {
    return std::nullopt;
  }
  ahead.take(' ');
  text = ahead;
  return tag;
}

std::optional<std::uint8_t> priority_named(std::string_view word) {
  static constexpr std::array<std::string_view, 24> kFacilities{
      "kern",   "user",   "mail",     "daemon", "auth",   "syslog", "lpr",     "news",
      "uucp",   "cron",   "authpriv", "ftp",    "ntp",    "audit",  "console", "clock",
      "local0", "local1", "local2",   "local3", "local4", "local5", "local6",  "local7"};
  static constexpr std::array<std::string_view, 8> kSeverities{"emerg", "alert",  "crit", "err",
                                                               "warn",  "notice", "info", "debug"};
  const std::size_t dot = Scanner(word).take_while([](char c) { return c != '.' && c != ':'; }).size();
  if (dot == word.size()) return std::nullopt;
  // FreeBSD puts it in angle brackets. AIX writes "auth|security:warn|warning".
  std::string_view facility_name = word.substr(0, dot);
  std::string_view severity_name = word.substr(dot + 1);
  if ((word.starts_with('<') && word.ends_with('>')) || (word.starts_with('[') && word.ends_with(']'))) {
    facility_name.remove_prefix(1);
    severity_name.remove_suffix(1);
  }
  if (word[dot] == ':') {
    facility_name = facility_name.substr(0, facility_name.find('|'));
    severity_name = severity_name.substr(0, severity_name.find('|'));
  }
  const auto severity = place_among(kSeverities, severity_name == "warning" ? "warn" : severity_name);
  const auto facility = severity ? place_among(kFacilities, facility_name) : std::nullopt;
  if (!facility) return std::nullopt;
  return static_cast<std::uint8_t>(8 * *facility + *severity);
}

}  // namespace ratchetlog
