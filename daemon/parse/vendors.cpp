#include "daemon/parse/vendors.hpp"

#include <algorithm>

#include "daemon/parse/words.hpp"

namespace ratchetlog {
namespace {

// Without a calendar, IOS writes its uptime: 00:01:02, 1d04h, 3w2d.
bool is_cisco_uptime(std::string_view word) {
  return !word.empty() && Scanner::is_digit(word.front()) &&
         word.find_first_not_of("0123456789:ywdh") == std::string_view::npos;
}

// IOS XR's "RP/0/RSP0/CPU0:", which the time follows without a space.
bool take_cisco_node(Scanner& text) {
  Scanner ahead = text;
  const std::string_view node =
      ahead.take_while([](char c) { return Scanner::is_upper(c) || Scanner::is_digit(c) || c == '/'; });
  if (node.find("/CPU") == std::string_view::npos || !ahead.take(':')) return false;
  text = ahead;
  return true;
}

// "1,2025/03/04 10:15:02,..."
bool begins_palo_alto_fields(Scanner text) {
  CivilTime ignored;
  text.take_digits();
  return text.take(',') && take_numeric_date(text, ignored);
}

// "system,info,account ..."
bool begins_mikrotik_topics(Scanner text) {
  const auto take_topic = [&text] {
    return text.take_while([](char c) { return Scanner::is_lower(c) || Scanner::is_digit(c) || c == '-'; });
  };
  if (take_topic().empty()) return false;
  while (text.take(',')) {
    if (is_level_word(take_topic())) return true;
  }
  return false;
}

}  // namespace

std::string_view cisco_mnemonic(std::string_view text) {
  Scanner ahead(text);
  if (!ahead.take('%')) return {};
  const std::string_view mnemonic = ahead.take_while(
      [](char c) { return Scanner::is_letter(c) || Scanner::is_digit(c) || c == '_' || c == '-'; });
  ahead.take(' ');
  if (!ahead.take(':') || mnemonic.size() > Record::kMaxName) return {};
  for (std::size_t i = 1; i + 3 < mnemonic.size(); ++i) {
    if (mnemonic[i] == '-' && Scanner::is_digit(mnemonic[i + 1]) && mnemonic[i + 2] == '-') return mnemonic;
  }
  return {};
}

bool take_cisco_prefix(Scanner& text, Header& header) {
  constexpr int kMostParts = 5;
  Scanner ahead = text;
  std::string_view host;
  std::optional<Timestamp> time;
  bool counted = ahead.take(':');  // NX-OS leaves the counter empty.

  for (int part = 0; part < kMostParts; ++part) {
    ahead.take_blanks();
    if (ahead.peek() == '%') break;
    take_cisco_node(ahead);
    // A star or a dot says that the clock is not synchronised.
    Scanner clock = ahead;
    if (!clock.take('*')) clock.take('.');
    time = take_timestamp(clock);
    if (time) {
      // A zone is called whatever the admin typed, and then the time is in doubt.
      if (clock.take(' ') && !clock.take_while([](char c) { return Scanner::is_letter(c); }).empty())
        time.reset();
      if (!clock.take(':')) return false;
      clock.take_blanks();
      ahead = clock;
      break;
    }
    std::string_view word = ahead.take_word();
    ahead.take_blanks();
    if (word.ends_with(':')) {
      word.remove_suffix(1);
    } else if (!take_cisco_node(ahead)) {
      return false;
    }
    if (is_cisco_uptime(word)) {
      counted = true;  // A counter has that shape too.
    } else if (host.empty() && host_shape(word) >= HostShape::kWord) {
      host = word;
    } else {
      return false;
    }
  }

  // Any one of the three signs could be chance.
  const bool has_mnemonic = !cisco_mnemonic(ahead.rest()).empty();
  if (int{counted} + int{time.has_value()} + int{has_mnemonic} < 2) return false;
  header.host = host;
  header.time = time;
  text = ahead;
  return true;
}

bool take_unifi_label(Scanner& text) {
  constexpr std::size_t kAddressDigits = 12;
  if (text.peek(kAddressDigits) != ',') return false;
  Scanner ahead = text;
  const std::string_view label = ahead.take_word();
  if (label.find_first_not_of("0123456789abcdefABCDEF") != kAddressDigits || !label.ends_with(':'))
    return false;
  ahead.take_blanks();
  text = ahead;
  return true;
}

bool begins_known_payload(std::string_view text) {
  for (const std::string_view start : {"CEF:", "LEEF:", "MSWinEventLog", "%%", "-- MARK --", "date=20",
                                       "last message repeated ", "--- last message repeated "}) {
    if (text.starts_with(start)) return true;
  }
  Scanner ahead(text);
  return !cisco_mnemonic(text).empty() || begins_palo_alto_fields(ahead) || begins_mikrotik_topics(ahead) ||
         take_unifi_label(ahead);
}

std::string_view snare_name(std::string_view text) {
  constexpr std::string_view kName = "MSWinEventLog";
  return text.starts_with(kName) ? text.substr(0, kName.size()) : std::string_view();
}

std::string_view take_forwarded_from(Scanner& text) {
  Scanner ahead = text;
  if (!ahead.take("Message forwarded from ") && !ahead.take("Forwarded from ")) return {};
  std::string_view host = ahead.take_word();
  if (!host.ends_with(':')) return {};
  host.remove_suffix(1);
  if (host_shape(host) < HostShape::kWord) return {};
  ahead.take_blanks();
  text = ahead;
  return host;
}

void read_audit_fields(Header& header) {
  Scanner text(header.message);
  std::string_view node;
  if (text.take("node=")) {
    node = text.take_word();
    text.take(' ');
  }
  if (!text.take("type=")) return;
  const std::string_view type = text.take_while([](char c) { return c > ' ' && c < 0x7f; });
  if (!text.take(" msg=") || !text.rest().starts_with("audit(")) return;
  const std::string_view app = text.take_bytes(5);
  text.take('(');
  auto time = take_epoch_timestamp(text);
  if (!time) {
    // `ausearch -i` writes it out, and puts a colon before the serial number.
    time = take_any_timestamp(text);
    if (!time) return;
  }

  if (!header.time) {
    header.time = time;
    header.form = Header::Form::kFields;
  }
  if (header.host.empty() && host_shape(node) >= HostShape::kWord) header.host = node;
  if (header.app.empty()) header.app = app;
  if (header.msgid.empty()) header.msgid = type;
}

}  // namespace ratchetlog
