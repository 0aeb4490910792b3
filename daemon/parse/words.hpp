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

// ERROR, warning, Info and the like, with which applications begin their text.
bool is_level_word(std::string_view word);

// "daemon.info", as BusyBox writes into its files. The result is a PRI value.
std::optional<std::uint8_t> priority_named(std::string_view word);

}  // namespace ratchetlog
