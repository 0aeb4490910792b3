// JSON for programs to read.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace ratchetlog {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// One line of ASCII, so that no text in it can steer a terminal. Bytes that are not UTF-8 become U+FFFD.
inline std::string json_line(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace ratchetlog
