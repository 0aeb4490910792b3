#include "verifier/output/csv.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

bool starts_formula(std::string_view text) {
  // The last four are the full-width forms, which East Asian editions take too.
  constexpr std::array<std::string_view, 8> kStarts{"=",      "+",      "-",      "@",
                                                    "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\"")));
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return text.starts_with(start); });
}

// Where a spreadsheet expects semicolons, a cell also starts after each of those.
void append_text_cell(std::string& out, std::string_view bytes) {
  out += ',';
  if (bytes.empty()) return;
  const std::string text = printable(bytes);
  out += '"';
  for (std::size_t index = 0; index < text.size(); ++index) {
    if ((index == 0 || text[index - 1] == ';') && starts_formula(std::string_view(text).substr(index)))
      out += '\'';
    if (text[index] == '"') out += '"';
    text[index] == '\t' ? out += "\\t" : out += text[index];
  }
  out += '"';
}

}  // namespace

void append_csv(std::string& out, const Entry& entry) {
  const Record& record = entry.record;
  const auto cell = [&](bool is_present, std::string_view own_text) {
    out.append(",").append(is_present ? own_text : "");
  };
  out += std::to_string(entry.seq);
  cell(entry.period.has_value(), std::to_string(entry.period.value_or(0)));
  cell(true, name_of(entry.trust));
  cell(entry.redacted == nullptr, format_instant(record.received_at));
  cell(entry.redacted == nullptr, name_of(record.transport));
  append_text_cell(out, record.peer);
  cell(record.priority.has_value(), std::to_string(record.priority.value_or(0) / 8));
  cell(record.priority.has_value(), std::to_string(record.priority.value_or(0) % 8));
  for (const Slice name : {record.host, record.app, record.procid, record.msgid})
    append_text_cell(out, record.text(name));
  cell(record.event_time.has_value(), format_instant(record.event_time.value_or(0)));
  append_text_cell(out, record.sd);
  append_text_cell(out, record.text(record.message));
  cell(record.full_length != 0, std::to_string(record.full_length));
  append_text_cell(out, entry.redacted != nullptr ? entry.redacted->reason : "");
  out += '\n';
}

}  // namespace ratchetlog
