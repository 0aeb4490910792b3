#include "daemon/parse/header_reader.hpp"

namespace ratchetlog {
namespace {

constexpr int kHighestPriority = 191;

std::string_view without_terminator(std::string_view raw) {
  while (raw.ends_with('\0')) raw.remove_suffix(1);
  if (raw.ends_with('\n')) raw.remove_suffix(raw.ends_with("\r\n") ? 2 : 1);
  return raw;
}

std::string_view without_byte_order_mark(std::string_view string) {
  Scanner text(string);
  text.take("\xef\xbb\xbf");
  return text.rest();
}

// `logger --octet-count` puts the count in datagrams too.
void skip_datagram_count(Scanner& text, std::size_t terminator_size) {
  Scanner ahead = text;
  int count = 0;
  if (!ahead.take_number<1, 9>(count) || !ahead.take(' ') || ahead.peek() != '<') return;
  const auto size = static_cast<std::size_t>(count);
  if (size >= ahead.rest().size() && size <= ahead.rest().size() + terminator_size) text = ahead;
}

std::optional<std::uint8_t> take_pri(Scanner& text) {
  Scanner ahead = text;
  int value = 0;
  if (!ahead.take('<') || !ahead.take_number<1, 3>(value) || !ahead.take('>') || value > kHighestPriority) {
    return std::nullopt;
  }
  text = ahead;
  return static_cast<std::uint8_t>(value);
}

Slice slice_within(std::string_view raw, std::string_view part) {
  if (part.empty()) return {};
  return {.start = static_cast<std::uint32_t>(part.data() - raw.data()),
          .length = static_cast<std::uint32_t>(part.size())};
}

// A terminal's control sequence, such as ESC[1;32m.
bool take_control_sequence(Scanner& text) {
  Scanner ahead = text;
  if (!ahead.take("\x1b[") && !ahead.take("#033[")) return false;
  ahead.take_while([](char c) { return Scanner::is_digit(c) || c == ';' || c == '?'; });
  if (!Scanner::is_letter(ahead.peek())) return false;
  ahead.take_bytes(1);
  text = ahead;
  return true;
}

void read_free_form(Header& header, Transport transport) {
  read_bsd_header(header, transport);
  if (!header.time || header.host.empty()) read_named_fields(header);
  if (!header.time && header.form == Header::Form::kText) read_application_time(header, transport);
}

}  // namespace

Header HeaderReader::read(std::string_view raw, Transport transport) {
  const std::string_view line = without_terminator(raw);
  Scanner text(without_byte_order_mark(line));
  skip_datagram_count(text, raw.size() - line.size());

  Header header;
  header.priority = take_pri(text);
  header.message = text.rest();
  if (read_rfc5424_header(header, structured_data_)) return header;
  read_free_form(header, transport);
  if (header.app.empty()) read_without_colours(header, text.rest(), transport);
  return header;
}

// Reads the start of the text again, if it has colours, and takes that reading if it finds more.
void HeaderReader::read_without_colours(Header& header, std::string_view text, Transport transport) {
  constexpr std::size_t kFirstColourWithin = 80;
  constexpr std::size_t kLongestHeader = 1024;
  if (text.substr(0, kFirstColourWithin).find('\x1b') == std::string_view::npos && !text.starts_with("#033["))
    return;
  if (header.form == Header::Form::kFields) return;
  uncoloured_.clear();
  places_.clear();
  for (Scanner rest(text); !rest.at_end() && uncoloured_.size() < kLongestHeader;) {
    if (take_control_sequence(rest)) continue;
    places_.push_back(static_cast<std::uint32_t>(text.size() - rest.rest().size()));
    uncoloured_ += rest.take_bytes(1);
  }
  Header plain{.priority = header.priority, .message = uncoloured_};
  read_free_form(plain, transport);
  if (!plain.time && plain.app.empty()) return;

  const auto start_of = [&](std::string_view part) {
    return static_cast<std::size_t>(part.data() - uncoloured_.data());
  };
  for (std::string_view* name : {&plain.host, &plain.app, &plain.procid, &plain.msgid}) {
    if (name->empty()) continue;
    const std::string_view original = text.substr(places_[start_of(*name)], name->size());
    *name = original == *name ? original : std::string_view();
  }
  const std::size_t taken = start_of(plain.message);
  plain.message = text.substr(taken == 0 ? 0 : places_[taken - 1] + 1);
  header = plain;
}

void set_fields(Record& record, const Header& header) {
  const auto name = [&](std::string_view part) {
    return part.size() <= Record::kMaxName ? slice_within(record.raw, part) : Slice{};
  };
  record.priority = header.priority;
  record.host = name(header.host);
  record.app = name(header.app);
  record.procid = name(header.procid);
  record.msgid = name(header.msgid);
  record.message = slice_within(record.raw, without_byte_order_mark(header.message));
  record.sd = header.sd;
}

}  // namespace ratchetlog
