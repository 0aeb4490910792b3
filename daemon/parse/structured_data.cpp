#include "daemon/parse/structured_data.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "schema/base/escape.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {
namespace {

std::string_view take_sd_name(Scanner& text) {
  return text.take_while([](char c) { return c > ' ' && c < 0x7f && c != '=' && c != ']' && c != '"'; });
}

std::optional<std::string_view> take_sd_value(Scanner& text) {
  if (!text.take("=\"")) return std::nullopt;
  const std::string_view rest = text.rest();
  for (std::size_t i = 0; i < rest.size(); i += rest[i] == '\\' ? 2U : 1U) {
    if (rest[i] == '"') return text.take_bytes(i + 1).substr(0, i);
  }
  return std::nullopt;
}

// A backslash before any other byte is itself.
void unescape_sd_value(std::string_view value, std::string& plain) {
  plain.clear();
  for (Scanner text(value); !text.at_end();) {
    plain += text.take_while([](char c) { return c != '\\'; });
    if (!text.take('\\')) break;
    const bool escapes = text.peek() == '"' || text.peek() == '\\' || text.peek() == ']';
    plain += escapes ? text.take_bytes(1) : "\\";
  }
}

}  // namespace

std::string_view StructuredData::take_as_json(Scanner& text) {
  if (text.peek() != '[') return {};
  Scanner ahead = text;
  parameters_.clear();
  while (ahead.take('[')) {
    if (!take_element(ahead)) return {};
  }
  gather_repeats();
  write_json();
  if (json_.size() > Record::kMaxStructuredData) return {};
  text = ahead;
  return json_;
}

bool StructuredData::take_element(Scanner& text) {
  const std::string_view element = take_sd_name(text);
  if (element.empty()) return false;
  parameters_.push_back({.element = element, .place = parameters_.size()});
  while (text.take_blanks() && text.peek() != ']') {
    const std::string_view name = take_sd_name(text);
    const auto value = take_sd_value(text);
    if (name.empty() || !value) return false;
    parameters_.push_back({.element = element, .name = name, .value = *value, .place = parameters_.size()});
  }
  return text.take(']');
}

// Sorting twice, where a search for each name would let one message take quadratic time.
void StructuredData::gather_repeats() {
  std::sort(parameters_.begin(), parameters_.end(), [](const Parameter& a, const Parameter& b) {
    return std::tie(a.element, a.name, a.place) < std::tie(b.element, b.name, b.place);
  });
  const Parameter* previous = nullptr;
  for (Parameter& parameter : parameters_) {
    const bool same_element = previous != nullptr && previous->element == parameter.element;
    const bool same_name = same_element && previous->name == parameter.name;
    parameter.element_place = same_element ? previous->element_place : parameter.place;
    parameter.name_place = same_name ? previous->name_place : parameter.place;
    previous = &parameter;
  }
  std::sort(parameters_.begin(), parameters_.end(), [](const Parameter& a, const Parameter& b) {
    return std::tie(a.element_place, a.name_place, a.place) <
           std::tie(b.element_place, b.name_place, b.place);
  });
}

void StructuredData::write_json() {
  json_.assign(1, '{');
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.place == parameter.element_place) {
      if (i != 0) json_ += "},";
      append_json_string(json_, parameter.element);
      json_ += ":{";
    }
    if (parameter.name.empty()) continue;

    const bool first = parameter.place == parameter.name_place;
    const bool last = i + 1 == parameters_.size() || parameters_[i + 1].name_place != parameter.name_place;
    if (json_.back() != '{') json_ += ',';
    if (first) {
      append_json_string(json_, parameter.name);
      json_ += last ? ":" : ":[";
    }
    unescape_sd_value(parameter.value, plain_value_);
    append_json_string(json_, plain_value_);
    if (last && !first) json_ += ']';
  }
  json_ += "}}";
}

}  // namespace ratchetlog
