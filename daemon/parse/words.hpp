// What a word in a BSD-style header could be, going by its shape alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/parse/scanner.hpp"

namespace ratchetlog {

// From least to most like a host.
enum class HostShape : std::uint8_t {
  kNone,     // [error], key=value, INFO
  kOdd,      // relay/web1, 004217936550: a host only before a tag
  kWord,     // gateway: could as well begin a sentence
  kMachine,  // web1, fw-a, mail.example.org, 192.0.2.1, 2001:db8::1
};

HostShape host_shape(std::string_view word);

struct Tag {
  std::string_view app;
  std::string_view procid;
};

// "app:", "app[pid]:" or "app[123]", and one space after it.
std::optional<Tag> take_tag(Scanner& text);

// Whether blanks and a tag come next.
bool tag_follows(Scanner text);

// Whether the name just read ends here, and is not the start of one like EST-WEB1 or PM=2.
bool at_name_end(const Scanner& text);

// Whether something like 10:15:02 stands in the word.
bool has_clock_time(std::string_view word);

// Whether `word` is one of those that single spaces divide in `list`.
bool is_listed(std::string_view word, std::string_view list);

// ERROR, warning, Info and the like, with which applications begin their text.
bool is_level_word(std::string_view word);

// The syslog severity that a level such as WARN, Information or dbg stands for.
std::optional<std::uint8_t> severity_named(std::string_view word);

// The PRI of a message that has a severity and no facility. journald also counts it as "user".
constexpr std::uint8_t user_priority(std::uint8_t severity) {
  return static_cast<std::uint8_t>(8 + severity);
}

// INFO, [warn], <err> or ESXi's In(166), as a word of its own. The result is a PRI value.
std::optional<std::uint8_t> take_level(Scanner& text);

// "daemon.info", as BusyBox writes into its files. The result is a PRI value.
std::optional<std::uint8_t> priority_named(std::string_view word);

}  // namespace ratchetlog
