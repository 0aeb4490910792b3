#include <array>

#include "daemon/parse/header.hpp"
#include "daemon/parse/structured_data.hpp"
#include "daemon/parse/words.hpp"

namespace ratchetlog {
namespace {

// The RFC's shorter limits are not enforced, since container names exceed them.
bool take_rfc5424_field(Scanner& text, std::string_view& field) {
  if (!text.take(' ')) return false;
  field = text.take_while([](char c) { return static_cast<unsigned char>(c) > ' '; });
  if (field == "-") field = {};
  return field.size() <= Record::kMaxName && (text.at_end() || text.peek() == ' ');
}

// Some senders keep the RFC's fields, and write the time in a way of their own.
std::optional<Timestamp> take_odd_rfc5424_time(Scanner& text) {
  if (auto time = take_timestamp(text)) return time;
  if (auto time = take_epoch_number(text)) return time;
  if (!has_clock_time(text.take_word())) return std::nullopt;
  return Timestamp{.unreadable = true};
}

}  // namespace

bool read_rfc5424_header(Header& header, StructuredData& structured_data) {
  Scanner text(header.message);
  text.take_blanks();
  if (!text.take("1 ")) return false;
  auto time = take_iso_timestamp(text);
  const bool has_odd_time = !time && header.priority && !text.take('-');
  if (has_odd_time) time = take_odd_rfc5424_time(text);
  if (!time && (has_odd_time || !header.priority)) return false;

  std::array<std::string_view, 4> fields;
  for (std::string_view& field : fields) {
    if (!take_rfc5424_field(text, field)) return false;
  }
  if (has_odd_time && !text.rest().starts_with(" - ") && !text.rest().starts_with(" [")) return false;
  header.time = time;
  header.host = fields[0];
  header.app = fields[1];
  header.procid = fields[2];
  header.msgid = fields[3];

  // Some senders leave the structured data out, and some put text of their own in brackets.
  text.take(' ');
  if (text.rest() == "-") {
    text.take('-');
  } else if (!text.take("- ")) {
    header.sd = structured_data.take_as_json(text);
    if (!header.sd.empty()) text.take(' ');
  }
  header.message = text.rest();
  return true;
}

}  // namespace ratchetlog
