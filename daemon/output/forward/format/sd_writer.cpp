#include "daemon/output/forward/format/sd_writer.hpp"

#include <strings.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "daemon/output/forward/format/text.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/json_members.hpp"

namespace ratchetlog::forward {
namespace {

constexpr std::size_t kLongestSdName = 32;
constexpr std::string_view kNotInSdName = "=[]\"\\";

bool is_visible_ascii(char each) { return each > ' ' && each <= '~'; }

// RFC 5424 allows a backslash, but rsyslog would take one before ']' for an escape, and read on into the
// message.
void append_sd_name(std::string& out, std::string_view name) {
  if (name.empty()) out += '_';
  for (const char each : name.substr(0, kLongestSdName))
    out += is_visible_ascii(each) && kNotInSdName.find(each) == std::string_view::npos ? each : '_';
}

// Some receivers ignore the letter case of an ID.
void append_element_id(std::string& out, std::string_view id) {
  const std::string_view ours = kOwnElement.substr(0, kOwnElement.find('@'));
  const bool poses_as_ours =
      id.size() >= ours.size() && strncasecmp(id.data(), ours.data(), ours.size()) == 0;
  if (!poses_as_ours) return append_sd_name(out, id);
  append_sd_name(out, "relayed" + std::string(id.substr(ours.size())));
}

// Splits a JSON object into the text of its members, each as "NAME":VALUE.
std::vector<std::string_view> top_level_members(std::string_view json) {
  std::vector<std::string_view> members;
  std::size_t start = 1;
  int depth = 0;
  for (std::size_t at = 0; at < json.size();
       at += json[at] == '"' ? json_string_length(json.substr(at)) : 1) {
    const char each = json[at];
    if (depth == 1 && (each == ',' || each == '}')) {
      if (const std::size_t name = json.find('"', start); name < at)
        members.push_back(json.substr(name, at - name));
      start = at + 1;
    }
    depth += each == '{' || each == '[' ? 1 : each == '}' || each == ']' ? -1 : 0;
  }
  return members;
}

}  // namespace

void append_header_field(std::string& out, std::string_view text, std::size_t most) {
  const auto start = static_cast<std::ptrdiff_t>(out.size());
  out += text.empty() ? "-" : text.substr(0, most);
  std::replace_if(
      out.begin() + start, out.end(), [](char each) { return !is_visible_ascii(each); }, '_');
}

void append_on_one_line(std::string& out, std::string_view text) {
  const auto ends_line = [](char each) { return each == '\n' || each == '\r' || each == '\0'; };
  for (;;) {
    const auto run = static_cast<std::size_t>(std::ranges::find_if(text, ends_line) - text.begin());
    out += text.substr(0, run);
    if (run == text.size()) return;
    out += text[run] == '\n' ? "#012" : text[run] == '\r' ? "#015" : "#000";
    text.remove_prefix(run + 1);
  }
}

void SdWriter::append_parameter(std::string& out, std::string_view name, std::string_view value) {
  append_sd_name(out += ' ', name);
  out += "=\"";
  for (const char each : as_valid_utf8(value, spare_)) {
    if (each == '"' || each == '\\' || each == ']') out += '\\';
    // A NUL would end the structured data for a receiver that is written in C.
    if (each == '\0' || (escapes_newlines_ && (each == '\n' || each == '\r'))) {
      append_on_one_line(out, {&each, 1});
    } else {
      out += each;
    }
  }
  out += '"';
}

bool SdWriter::append_fields(std::string& out, const Record& record, std::size_t room) {
  const std::size_t start = out.size();
  std::string others;
  const auto has_room = [&] { return out.size() - start + others.size() <= room; };
  const auto add_other = [&](const RecordField& field) {
    if (has_room()) append_parameter(others, field.name, field.value);
  };
  const auto add_to_element = [&](const RecordField& field) {
    if (has_room()) append_parameter(out, field.name, field.value);
  };

  for (const std::string_view member : top_level_members(record.sd)) {
    const std::size_t name_length = json_string_length(member);
    const std::size_t value = member.find_first_not_of(": \t\r\n", name_length);
    if (value == std::string_view::npos || member[value] != '{') {
      for_each_json_member("{" + std::string(member) + "}", std::cref(add_other));
      continue;
    }
    // The ID is read as a value, to undo its escapes.
    std::string id;
    for_each_json_member("{\"id\":" + std::string(member.substr(0, name_length)) + "}",
                         [&](const RecordField& field) { id = field.value; });
    append_element_id(out += '[', id);
    for_each_json_member(member.substr(value), std::cref(add_to_element));
    out += ']';
  }

  for_each_field_beside_sd(record, std::cref(add_other));
  if (!others.empty()) out.append("[").append(kFieldsElement).append(others).append("]");
  return out.size() - start <= room;
}

}  // namespace ratchetlog::forward
