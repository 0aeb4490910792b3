// What the table and the functions share: SQLite's values, and the times in them.
#pragma once

#include <sqlite3.h>

#include <optional>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// Its bytes, converted to text if need be. Empty for null.
inline std::string_view text_in(sqlite3_value* value) {
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  return bytes == nullptr ? std::string_view()
                          : std::string_view(bytes, static_cast<std::size_t>(sqlite3_value_bytes(value)));
}

// Copies the text.
inline void return_text(sqlite3_context* context, std::string_view text) {
  sqlite3_result_text64(context, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

// Reads what format_instant() writes, and nothing else. Fast enough for every row.
std::optional<Micros> parse_instant(std::string_view text);

}  // namespace ratchetlog
