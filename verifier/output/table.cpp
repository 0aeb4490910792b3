#include "verifier/output/table.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/escape.hpp"
#include "verifier/output/csv.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMostTableBytesHeld = 1 << 20;
constexpr std::size_t kWidestColumn = 80;

std::size_t width_of(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

std::string without_tabs(std::string_view text) {
  std::string out;
  for (const char each : text) each == '\t' ? out += "\\t" : out += each;
  return out;
}

}  // namespace

void append_json_member(std::string& out, std::string_view name, const Cell& cell) {
  append_json_string(out, name);
  out += ':';
  if (cell.kind == Cell::Kind::kNull || cell.kind == Cell::Kind::kNumber) {
    out += cell.kind == Cell::Kind::kNull ? "null" : cell.text;
  } else if (cell.kind == Cell::Kind::kObject && cell.text.starts_with('{') &&
             cell.text.find('\0') == std::string_view::npos && nlohmann::json::accept(cell.text)) {
    append_json_text(out, cell.text);
  } else {
    append_json_string(out, cell.text);
  }
}

TableWriter::TableWriter(ResultBuffer& output, TableForm form, std::vector<std::string> names)
    : output_(output), form_(form), names_(std::move(names)) {
  if (form != TableForm::kColumns && form != TableForm::kCsv) return;
  std::vector<Cell> heading;
  heading.reserve(names_.size());
  for (const std::string& name : names_) {
    // A plain name needs no quotes in CSV, as a number needs none.
    const bool is_plain =
        form == TableForm::kCsv &&
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    heading.push_back({is_plain ? Cell::Kind::kNumber : Cell::Kind::kText, name});
  }
  add(heading);
}

void TableWriter::add(std::span<const Cell> row) {
  std::string& out = output_.text();
  if (form_ == TableForm::kJson) {
    for (std::size_t index = 0; index < row.size(); ++index)
      append_json_member(out += index == 0 ? '{' : ',', names_[index], row[index]);
    out += "}\n";
  } else if (form_ == TableForm::kCsv) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (index != 0) out += ',';
      row[index].kind == Cell::Kind::kNumber ? void(out += row[index].text)
                                             : append_csv_text(out, row[index].text);
    }
    // An empty line would be no row to a reader.
    out += row.size() == 1 && row.front().text.empty() ? "\"\"\n" : "\n";
  } else {
    std::vector<ShownCell>& shown = held_.emplace_back();
    for (const Cell& cell : row) {
      shown.push_back({cell.kind == Cell::Kind::kNull ? "-" : without_tabs(printable(cell.text)),
                       cell.kind == Cell::Kind::kNumber});
      bytes_held_ += sizeof(ShownCell) + shown.back().text.size();
    }
    if (bytes_held_ > kMostTableBytesHeld) print_held_rows();
  }
  output_.flush_if_full();
}

void TableWriter::finish() {
  print_held_rows();
  output_.flush();
}

void TableWriter::print_held_rows() {
  widths_.resize(names_.size());
  for (const std::vector<ShownCell>& row : held_) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      widths_[index] = std::clamp(width_of(row[index].text), widths_[index], kWidestColumn);
    }
  }
  std::string& out = output_.text();
  for (const std::vector<ShownCell>& row : held_) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      const std::size_t padding = widths_[index] - std::min(widths_[index], width_of(row[index].text));
      if (row[index].is_number) out.append(padding, ' ');
      out += row[index].text;
      if (index + 1 < row.size()) out.append(2 + (row[index].is_number ? 0 : padding), ' ');
    }
    out += '\n';
  }
  held_.clear();
  bytes_held_ = 0;
}

}  // namespace ratchetlog
