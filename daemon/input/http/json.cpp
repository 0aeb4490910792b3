#include "daemon/input/http/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "daemon/input/http/refusal.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/unicode.hpp"
#include "schema/filter/json_members.hpp"

namespace ratchetlog::input {
namespace {

// 0xd800 if the text starts with the escape of a high surrogate, and 0xdc00 for a low one.
unsigned surrogate_kind(std::string_view text) {
  std::uint16_t unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u"))
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return (unit & 0xf800) == 0xd800 ? unit & 0xfc00U : 0;
}

std::string with_valid_characters(std::string_view text) {
  std::string mended;
  mended.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  while (!text.empty()) {
    std::size_t size = 0;
    if (const unsigned kind = surrogate_kind(text); kind != 0) {
      const bool is_pair = kind == 0xd800 && surrogate_kind(text.substr(6)) == 0xdc00;
      size = is_pair ? 12 : 6;
      mended += is_pair ? text.substr(0, size) : "\\ufffd";
    } else if (text.starts_with("\\\\")) {
      size = 2;
      mended += "\\\\";
    } else {
      const CodePoint character = first_code_point(text);
      size = character.size;
      append_utf8(mended, character.code);
    }
    text.remove_prefix(size);
  }
  return mended;
}

bool may_need_mending(std::string_view text) {
  const auto has = [&](const char* escape) { return memmem(text.data(), text.size(), escape, 3) != nullptr; };
  return !simdjson::validate_utf8(text.data(), text.size()) || has("\\ud") || has("\\uD");
}

}  // namespace

JsonBody::JsonBody(std::string& body) {
  if (may_need_mending(body)) body = with_valid_characters(body);
  const std::size_t size = body.size();
  body.append(simdjson::SIMDJSON_PADDING, ' ');
  rest_ = std::string_view(body).substr(0, size);
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
}

bool JsonBody::at_end() {
  rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n[],")));
  return rest_.empty();
}

ondemand::object JsonBody::next_object() {
  const std::size_t size = !at_end() && rest_.front() == '{' ? length_of_json_container(rest_) : 0;
  if (size == 0) throw HttpRefusal(400, "the body is not made of whole JSON objects");
  document_ = parser_.iterate(rest_.data(), size, rest_.size() + simdjson::SIMDJSON_PADDING);
  rest_.remove_prefix(size);
  return document_.get_object();
}

std::size_t length_of_json_container(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at += json_string_length(text.substr(at)) - 1;
    } else if ((c == '{' || c == '[') && ++depth > kDeepestJson) {
      throw HttpRefusal(400, fmt::format("the JSON is nested more than {} deep", kDeepestJson));
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return at + 1;
    }
  }
  return 0;
}

std::string_view json_scalar_text(ondemand::value value) {
  if (has_json_type(value, ondemand::json_type::string)) return value.get_string();
  const std::string_view digits = value.raw_json_token();
  // Only so that it throws if they are no number.
  static_cast<void>(value.get_double().value());
  return digits.substr(0, digits.find_first_of(" \t\r\n"));
}

void append_json_value(std::string& out, ondemand::value value) {
  const auto close = [&](char bracket) {
    if (out.back() == ',') out.pop_back();
    out += bracket;
  };
  switch (value.type().value()) {
    case ondemand::json_type::object:
      out += '{';
      for (ondemand::field member : value.get_object()) {
        append_json_string(out, member.unescaped_key().value());
        append_json_value(out += ':', member.value());
        out += ',';
      }
      return close('}');
    case ondemand::json_type::array:
      out += '[';
      for (auto item : value.get_array()) {
        append_json_value(out, item.value());
        out += ',';
      }
      return close(']');
    case ondemand::json_type::string: return append_json_string(out, value.get_string().value());
    case ondemand::json_type::boolean: out += value.get_bool().value() ? "true" : "false"; return;
    case ondemand::json_type::null:
      if (!static_cast<bool>(value.is_null())) throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
      out += "null";
      return;
    default: out += json_scalar_text(value);
  }
}

}  // namespace ratchetlog::input
