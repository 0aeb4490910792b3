// Single JSON values, for objects that are put together with fmt::format. What is absent is null.
#pragma once

#include <optional>
#include <string>

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {

inline std::string json_string(std::string_view bytes) {
  std::string json;
  append_json_string(json, bytes);
  return json;
}

inline std::string json_number_if(bool present, std::int64_t number) {
  return present ? std::to_string(number) : "null";
}

inline std::string json_instant(std::optional<Micros> time) {
  return time ? json_string(format_instant(*time)) : "null";
}

}  // namespace ratchetlog
