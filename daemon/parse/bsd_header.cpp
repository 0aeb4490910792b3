// RFC 3164 describes a habit, not a grammar, and nothing in it marks a word as the host. So a word
// counts as one only when its shape or its neighbours say so.
#include "daemon/parse/header.hpp"
#include "daemon/parse/vendors.hpp"
#include "daemon/parse/words.hpp"

namespace ratchetlog {
namespace {

// "syslogd 1.4.1:" or "Photo Booth[51]:"
bool begins_tag_with_spaces(Scanner text) {
  for (int words = 0; words < 4; ++words, text.take_blanks()) {
    if (text.take_word().ends_with(':')) return true;
  }
  return false;
}

// Reads a header part by part. `header_.message` moves on only past what was recognised.
class BsdHeaderReader {
 public:
  BsdHeaderReader(Header& header, Transport transport)
      : header_(header), transport_(transport), text_(header.message) {}

  void read() {
    text_.take_blanks();
    if (take_leading_time()) {
      read_after_time();
    } else if (take_cisco_prefix(text_, header_)) {
      accept();
      take_own_tag();
    } else {
      read_without_time();
    }
  }

 private:
  void accept() { header_.message = text_.rest(); }

  void accept(const Tag& tag) {
    header_.app = tag.app;
    header_.procid = tag.procid;
    accept();
  }

  bool take_leading_time() {
    Scanner ahead = text_;
    // Meraki, and some home-made senders, begin like RFC 5424 and go on otherwise.
    if (header_.priority && ahead.take("1 ")) header_.time = take_epoch_timestamp(ahead);
    if (!header_.time) header_.time = take_timestamp(ahead);
    if (!header_.time) return false;
    ahead.take(':');
    ahead.take_blanks();
    text_ = ahead;
    accept();
    return true;
  }

  // The tag, after whatever a product puts before it. False if there is no sign of one.
  bool take_own_tag() {
    if (take_tag_at(text_)) return true;
    Scanner ahead = text_;
    if (take_unifi_label(ahead)) return take_tag_at(ahead);
    const auto priority = priority_named(ahead.take_word());
    if (!priority) return false;
    if (!header_.priority) header_.priority = priority;
    ahead.take_blanks();
    text_ = ahead;
    accept();
    take_tag_at(text_);
    return true;
  }

  bool take_tag_at(Scanner place) {
    const auto tag = take_tag(place);
    if (!tag || is_security_event_format(tag->app)) return false;
    text_ = place;
    accept(*tag);
    return true;
  }

  void read_after_time() {
    Scanner ahead = text_;
    const std::string_view word = ahead.take_word();
    const bool unnamed = word == "-" || word == "(none)";
    const HostShape shape = unnamed ? HostShape::kOdd : host_shape(word);
    if (shape == HostShape::kNone || priority_named(word)) {
      take_own_tag();
      return;
    }
    text_ = ahead;
    text_.take_blanks();

    if (!take_own_tag()) {
      if (shape == HostShape::kOdd) return;
      if (!take_payload_start() && !could_be_host_without_tag(shape)) return;
      accept();
    }
    if (!unnamed) header_.host = word;
  }

  // The ASA puts a lone colon between its name and its text.
  bool take_payload_start() {
    Scanner ahead = text_;
    const bool lone_colon = ahead.take(": ");
    if (!begins_known_payload(ahead.rest())) return false;
    if (lone_colon) text_ = ahead;
    return true;
  }

  bool could_be_host_without_tag(HostShape shape) const {
    // Local programs rarely send a host, and applications' own files have none.
    if ((transport_ == Transport::kUnix && header_.priority) || text_.at_end()) return false;
    const Timestamp::Style style = header_.time->style;
    if (shape == HostShape::kMachine) return style != Timestamp::Style::kSpaced;
    const bool from_syslog_file = !header_.priority && style == Timestamp::Style::kMonthName;
    return from_syslog_file && begins_tag_with_spaces(text_);
  }

  // This may be plain text, where "Note: ..." has no tag and "eth0 down: ..." no host.
  void read_without_time() {
    if (Scanner ahead = text_; const auto tag = take_tag(ahead)) {
      const bool like_program = header_.priority && !Scanner::is_upper(tag->app.front());
      if (tag->procid.empty() && !like_program) return;
      text_ = ahead;
      accept(*tag);
      return;
    }

    const std::string_view word = text_.take_word();
    const HostShape shape = host_shape(word);
    if (shape < HostShape::kWord) return;
    text_.take_blanks();
    Scanner ahead = text_;
    const auto tag = take_tag(ahead);
    const bool before_pid = shape == HostShape::kMachine && tag && !tag->procid.empty();
    if (!before_pid && !take_payload_start()) return;
    header_.host = word;
    accept();
    take_own_tag();
  }

  Header& header_;
  Transport transport_;
  Scanner text_;
};

}  // namespace

void read_bsd_header(Header& header, Transport transport) {
  BsdHeaderReader(header, transport).read();
  header.msgid = cisco_mnemonic(header.message);
  read_fortinet_fields(header);
  read_audit_fields(header);
}

}  // namespace ratchetlog
