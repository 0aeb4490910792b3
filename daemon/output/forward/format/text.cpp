#include "daemon/output/forward/format/text.hpp"

#include <array>

#include "schema/base/calendar.hpp"
#include "schema/base/unicode.hpp"
#include "schema/filter/fields.hpp"

namespace ratchetlog::forward {

std::string_view origin_of(const Record& record, std::string_view log_name) {
  const std::string_view sender = sender_of(record);
  return sender.empty() ? log_name : sender;
}

std::string_view severity_name(const Record& record) {
  static constexpr std::array<std::string_view, 8> kNames{"emerg",   "alert",  "crit", "err",
                                                          "warning", "notice", "info", "debug"};
  return record.priority ? kNames.at(*record.priority % 8U) : std::string_view();
}

std::string_view cut_text(std::string_view text, std::size_t size) {
  if (text.size() <= size) return text;
  for (int back = 0; back < 3 && size > 0 && (text[size] & 0xc0) == 0x80; ++back) --size;
  return text.substr(0, size);
}

std::string_view as_valid_utf8(std::string_view text, std::string& spare) {
  if (is_utf8(text)) return text;
  spare.clear();
  while (!text.empty()) {
    const CodePoint first = first_code_point(text);
    spare += first.is_stray_byte() ? std::string_view("\xef\xbf\xbd") : text.substr(0, first.size);
    text.remove_prefix(first.size);
  }
  return spare;
}

void InstantWriter::append(std::string& out, Micros instant) {
  if (instant < 0) {
    out += format_instant(instant);
    return;
  }
  if (second_ != instant / kSecond) {
    second_ = instant / kSecond;
    text_ = format_instant(instant);
  }
  Micros fraction = instant % kSecond;
  for (std::size_t place = text_.size() - 2; text_[place] != '.'; --place, fraction /= 10)
    text_[place] = static_cast<char>('0' + fraction % 10);
  out += text_;
}

}  // namespace ratchetlog::forward
