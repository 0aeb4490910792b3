// Lines that name their fields. A record's fields are slices of its bytes, and a line may have been cut, so
// these readers only find where names and values lie, and keep what they found before any fault.
#include "daemon/parse/field_picker.hpp"
#include "daemon/parse/header.hpp"
#include "daemon/parse/words.hpp"
#include "daemon/parse/zone_suffix.hpp"

namespace ratchetlog {
namespace {

void skip_json_space(Scanner& text) {
  text.take_while([](char c) { return Scanner::is_blank(c) || c == '\n' || c == '\r'; });
}

// An array or an object, with all that is in it.
bool skip_json_container(Scanner& text) {
  for (std::size_t depth = 0; !text.at_end();) {
    if (std::string_view ignored; text.peek() == '"') {
      if (!text.take_quoted(ignored)) return false;
      continue;
    }
    const char c = text.take_bytes(1).front();
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return true;
  }
  return false;
}

// The members of an object, after its brace, and those of the objects directly in it.
bool take_json_members(Scanner& text, FieldPicker& fields, std::optional<std::string_view> parent) {
  do {
    std::string_view name;
    std::string_view value;
    skip_json_space(text);
    if (!text.take_quoted(name)) break;
    skip_json_space(text);
    if (!text.take(':')) return false;
    skip_json_space(text);
    if (!parent && text.take('{')) {
      if (!take_json_members(text, fields, name)) return false;
    } else if (text.peek() == '{' || text.peek() == '[') {
      if (!skip_json_container(text)) return false;
    } else if (!text.take_quoted(value)) {
      value = text.take_while(
          [](char c) { return Scanner::is_alphanumeric(c) || c == '.' || c == '+' || c == '-'; });
      if (text.at_end()) return false;
    }
    fields.add(parent.value_or(""), name, value);
    skip_json_space(text);
  } while (text.take(','));
  return text.take('}');
}

bool read_json_fields(Scanner text, Header& header) {
  // As in `journalctl -o json-seq` and `-o json-sse`, and in rsyslog.
  if (!text.take('\x1e') && !text.take("data: ")) text.take("@cee:");
  text.take_blanks();
  if (!text.take('{')) return false;
  skip_json_space(text);
  if (text.peek() != '"') return false;
  FieldPicker fields;
  take_json_members(text, fields, std::nullopt);
  fields.fill(header);
  return true;
}

std::string_view take_pair_name(Scanner& text) {
  return text.take_while(
      [](char c) { return Scanner::is_alphanumeric(c) || c == '_' || c == '.' || c == '-' || c == '@'; });
}

// key=value or key="a value", divided by blanks or commas.
bool read_pair_fields(Scanner text, Header& header) {
  if (Scanner first = text; take_pair_name(first).empty() || !first.take('=')) return false;
  // Firewalls use some of the usual names for the traffic that they report.
  const bool may_be_firewall = header.priority || header.message.starts_with("id=firewall") ||
                               header.message.find("devname=") != std::string_view::npos ||
                               header.message.find("device_name=") != std::string_view::npos;
  FieldPicker fields;
  int count = 0;
  for (;; ++count) {
    const std::string_view name = take_pair_name(text);
    if (name.empty() || !text.take('=')) break;
    std::string_view value;
    if (!text.take_quoted(value)) {
      // A time without quotes may have spaces in it.
      Scanner ahead = text;
      if (Scanner::is_digit(text.peek()) && take_any_timestamp(ahead) && ahead.at_word_end()) {
        value = text.take_bytes(text.rest().size() - ahead.rest().size());
      } else {
        value = text.take_while([](char c) { return !Scanner::is_blank(c) && c != ','; });
      }
    }
    if (!may_be_firewall || !is_listed(name, "app application appname app_name service hostname")) {
      fields.add("", name, value);
    }
    text.take(',');
    text.take_blanks();
  }
  // Without a time, "host=db1 state=down" may be about another host.
  if (fields.time()) fields.fill(header);
  return count > 1 || header.time;
}

// The value after `key`, up to the next tab or the next "name=".
std::string_view security_event_value(std::string_view text, std::string_view key) {
  std::size_t start = text.find(key);
  while (start != std::string_view::npos && (start == 0 || Scanner::is_alphanumeric(text[start - 1]))) {
    start = text.find(key, start + 1);
  }
  if (start == std::string_view::npos) return {};
  std::string_view value = text.substr(start + key.size());
  const std::size_t end = value.find_first_of("=\t^|");
  if (end == std::string_view::npos) return value;
  return value.substr(0, value[end] == '=' ? value.rfind(' ', end) : end);
}

// CEF and LEEF.
void read_security_event_fields(Header& header) {
  const std::string_view text = header.message;
  const bool is_cef = text.starts_with("CEF:");
  for (const std::string_view key :
       {is_cef ? "rt=" : "devTime=", is_cef ? "end=" : "", is_cef ? "start=" : ""}) {
    if (header.time || key.empty()) break;
    header.time = timestamp_in(security_event_value(text, key));
    if (header.time) read_zone_field(security_event_value(text, "dtz="), *header.time);
  }
  if (!header.host.empty() || !is_cef) return;
  const std::string_view host = security_event_value(text, "dvchost=");
  if (host_shape(host) >= HostShape::kWord) header.host = host;
}

// What follows `before`, up to a quote or a tag.
std::string_view xml_text_after(std::string_view text, std::string_view before) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  Scanner value(text.substr(start + before.size()));
  value.take_one_of("'\"");
  return value.take_while([](char c) { return c != '\'' && c != '"' && c != '<'; });
}

void read_windows_xml_fields(Header& header) {
  const std::string_view system = header.message.substr(0, header.message.find("</System>"));
  FieldPicker fields;
  fields.add("", "UtcTime", xml_text_after(system, "<TimeCreated SystemTime="));
  fields.add("", "Computer", xml_text_after(system, "<Computer>"));
  fields.add("", "ProviderName", xml_text_after(system, "<Provider Name="));
  fields.fill(header);
}

}  // namespace

void read_named_fields(Header& header) {
  const Scanner text(header.message);
  const bool had_time = header.time.has_value();
  // After a tag, the fields are the program's own business.
  if (had_time && !header.app.empty()) return;
  const bool may_be_json = header.message.substr(0, 16).find('{') != std::string_view::npos;
  if (!may_be_json && header.message.find('=') == std::string_view::npos) return;
  if (header.message.starts_with("CEF:") || header.message.starts_with("LEEF:")) {
    read_security_event_fields(header);
  } else if (header.message.starts_with("<Event ") || header.message.starts_with("<Event>")) {
    read_windows_xml_fields(header);
  } else if (!(may_be_json && read_json_fields(text, header)) && !read_pair_fields(text, header)) {
    return;
  }
  if (!had_time) header.form = Header::Form::kFields;
}

}  // namespace ratchetlog
