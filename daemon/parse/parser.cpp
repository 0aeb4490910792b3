#include "daemon/parse/parser.hpp"

#include "daemon/parse/header.hpp"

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

}  // namespace

void SyslogParser::parse(Record& record) {
  const std::string_view line = without_terminator(record.raw);
  Scanner text(without_byte_order_mark(line));
  skip_datagram_count(text, record.raw.size() - line.size());

  Header header;
  header.priority = take_pri(text);
  header.message = text.rest();
  if (!read_rfc5424_header(header, structured_data_)) read_bsd_header(header, record.transport);

  const auto name = [&](std::string_view part) {
    return part.size() <= Record::kMaxName ? slice_within(record.raw, part) : Slice{};
  };
  record.priority = header.priority;
  record.event_time = header.time ? dater_.instant_of(*header.time, record.received_at) : std::nullopt;
  record.host = name(header.host);
  record.app = name(header.app);
  record.procid = name(header.procid);
  record.msgid = name(header.msgid);
  record.message = slice_within(record.raw, without_byte_order_mark(header.message));
  record.sd = header.sd;
}

}  // namespace ratchetlog
