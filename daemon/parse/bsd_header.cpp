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

// "Login failed:" and "Connection refused:" have the shape of a host and a tag.
bool begins_sentence(std::string_view word, Scanner after) {
  if (!Scanner::is_upper(word.front()) || word.size() < 2 || !Scanner::is_lower(word.back())) return false;
  const std::string_view next = after.take_letters();
  return next.size() > 5 && next.ends_with("ed") && Scanner::is_lower(next.front()) && after.take(':');
}

// Whether a host and a tag come next. Unless the host has a machine's name, the tag needs a pid.
bool surely_begins_host_and_tag(Scanner text, bool needs_pid = false) {
  text.take_blanks();
  const HostShape shape = host_shape(text.take_word());
  if (shape < HostShape::kWord || !text.take_blanks()) return false;
  const auto tag = take_tag(text);
  return tag &&
         (!tag->procid.empty() || tag->app == "kernel" || (shape == HostShape::kMachine && !needs_pid));
}

// A time that only the host and the tag after it mark as one: a number, a form that is not understood, or
// journalctl's seconds since the boot.
std::optional<Timestamp> take_time_before_host(Scanner& text) {
  Scanner ahead = text;
  auto time = take_epoch_number(ahead);
  bool needs_pid = false;
  if (!time && ahead.take('[')) {
    time = take_any_timestamp(ahead);
    needs_pid = true;
    if (!time) {
      ahead.take_while([](char c) { return Scanner::is_digit(c) || c == ' ' || c == '.'; });
      time = Timestamp{.unreadable = true};
    }
    if (!ahead.take(']')) return std::nullopt;
  }
  for (int words = 0; !time && words < 4; ++words, ahead.take_blanks()) {
    const std::string_view word = ahead.take_word();
    if (word.starts_with('<') || word.starts_with('{')) break;
    if (has_clock_time(word)) time = Timestamp{.unreadable = true};
    if (word.ends_with(':') || (words == 1 && !Scanner::is_digit(Scanner(word).peek()))) break;
  }
  if (!time || !surely_begins_host_and_tag(ahead, needs_pid)) return std::nullopt;
  text = ahead;
  return time;
}

// A time that begins with a letter has its clock soon after. Plain text is spared the search for one.
bool may_begin_with_time(std::string_view text) {
  if (text.empty() || !Scanner::is_letter(text.front())) return true;
  text = text.substr(0, 64);
  for (std::size_t at = text.find(':'); at != std::string_view::npos; at = text.find(':', at + 1)) {
    if (Scanner::is_digit(text[at - 1])) return true;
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
    const bool may_have_time = may_begin_with_time(text_.rest());
    if (may_have_time && take_leading_time()) return read_after_time();
    if (take_cisco_prefix(text_, header_)) {
      accept();
      take_own_tag();
      return;
    }
    if (may_have_time && take_odd_time()) return read_after_time();
    if (!take_aix_origin()) read_without_time();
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

  bool take_odd_time() {
    header_.time = take_time_before_host(text_);
    text_.take_blanks();
    return header_.time.has_value();
  }

  // The tag, after whatever a product puts before it. False if there is no sign of one.
  bool take_own_tag() {
    if (take_tag_at(text_)) return true;
    Scanner ahead = text_;
    if (take_unifi_label(ahead)) return take_tag_at(ahead);
    if (const std::string_view snare = snare_name(text_.rest()); !snare.empty()) {
      accept({.app = snare});
      return true;
    }
    if (!take_named_priority()) return take_level_and_tag();
    take_tag_at(text_);
    return true;
  }

  bool take_named_priority() {
    Scanner ahead = text_;
    const auto priority = priority_named(ahead.take_word());
    if (!priority) return false;
    if (!header_.priority) header_.priority = priority;
    ahead.take_blanks();
    text_ = ahead;
    accept();
    return true;
  }

  // "info vpxd[457]". Applications write "ERROR payment: declined" too, so only in a syslog daemon's own form
  // may the pid be missing.
  bool take_level_and_tag() {
    Scanner ahead = text_;
    const auto level = take_level(ahead);
    if (!level || !header_.time || !ahead.take_blanks()) return false;
    const auto tag = take_tag(ahead);
    if (!tag || (tag->procid.empty() && header_.time->style != Timestamp::Style::kMonthName)) return false;
    if (!header_.priority) header_.priority = level;
    text_ = ahead;
    accept(*tag);
    return true;
  }

  bool take_aix_origin() {
    const std::string_view host = take_forwarded_from(text_);
    if (host.empty()) return false;
    header_.host = host;
    accept();
    take_own_tag();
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
    if (take_aix_origin()) return;
    Scanner ahead = text_;
    const std::string_view word = ahead.take_word();
    const bool unnamed = word == "-" || word == "(none)";
    const HostShape shape = unnamed ? HostShape::kOdd : host_shape(word);
    if (shape == HostShape::kNone || priority_named(word)) {
      read_after_time_and_label(word);
      return;
    }
    text_ = ahead;
    text_.take_blanks();
    if (shape == HostShape::kWord && begins_sentence(word, text_)) return;

    if (!take_own_tag()) {
      // The first host is then only the relay.
      if (take_aix_origin() || shape == HostShape::kOdd) return;
      if (!take_payload_start() && !could_be_host_without_tag(shape)) return;
      accept();
    }
    if (!unnamed) header_.host = word;
  }

  // `word` comes next, and is no host.
  void read_after_time_and_label(std::string_view word) {
    if (take_tag_at(text_)) return;
    // rsyslog writes the tab after the host of a Snare message as #011.
    if (const std::size_t tab = word.find("#011"); tab != std::string_view::npos) {
      const std::string_view rest = text_.rest().substr(tab + 4);
      if (!snare_name(rest).empty() && host_shape(word.substr(0, tab)) >= HostShape::kWord) {
        header_.host = word.substr(0, tab);
        text_ = Scanner(rest);
      }
    }
    // Some daemons put the priority or the level before the host.
    Scanner ahead = text_;
    auto priority = priority_named(word);
    if (priority) {
      ahead.take_word();
    } else {
      priority = take_level(ahead);
    }
    if (priority && ahead.take_blanks() && surely_begins_host_and_tag(ahead, true)) {
      if (!header_.priority) header_.priority = priority;
      header_.host = ahead.take_word();
      ahead.take_blanks();
      text_ = ahead;
    }
    take_own_tag();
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
  read_audit_fields(header);
}

}  // namespace ratchetlog
