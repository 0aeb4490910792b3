// Applications put the time in many places, and their text is full of other times. So a time counts only
// where nothing but labels stands before it, or where brackets or a table's columns set it apart. The message
// stays whole.
#include "daemon/parse/header.hpp"
#include "daemon/parse/words.hpp"

namespace ratchetlog {
namespace {

// How far into a line its time may begin.
constexpr std::size_t kTimeWithin = 256;

std::optional<Timestamp> take_application_timestamp(Scanner& text) {
  Scanner ahead = text;
  const auto time = take_any_timestamp(ahead);
  if (!time || Scanner::is_alphanumeric(ahead.peek())) return std::nullopt;
  text = ahead;
  return time;
}

// E0304 10:15:02.318000 or E20250304 10:15:02.318000
std::optional<Timestamp> glog_time(Scanner text) {
  if (!text.take_one_of("IWEF")) return std::nullopt;
  Timestamp time{.style = Timestamp::Style::kSpaced, .has_year = false};
  int date = 0;
  if (!text.take_number<4>(date))
    return text.peek(8) == ' ' ? take_application_timestamp(text) : std::nullopt;
  time.shown.month = date / 100;
  time.shown.day = date % 100;
  return text.take(' ') && take_time_and_zone(text, time) ? std::optional(time) : std::nullopt;
}

// 250304 10:15:02, which only what is around it tells from a pid and a time.
std::optional<Timestamp> old_mysql_time(Scanner text) {
  const bool labelled = text.take("# Time: ");
  Timestamp time{.style = Timestamp::Style::kSpaced};
  int date = 0;
  if (!text.take_number<6>(date) || !text.take_blanks()) return std::nullopt;
  time.shown = {.year = 2000 + date / 10'000, .month = date / 100 % 100, .day = date % 100};
  if (!take_time_and_zone(text, time)) return std::nullopt;
  const bool before_text =
      text.take('\t') ||
      (text.take_blanks() && (text.take('[') || text.take("mysqld") || text.take("InnoDB")));
  return labelled || before_text ? std::optional(time) : std::nullopt;
}

// Something that loggers put before the time: a level, [a thread], Redis's "1:M", or Compose's "web-1 |".
bool take_label(Scanner& text) {
  for (const std::string_view label :
       {"# Time:", "#Date:", "Start-Date:", "End-Date:", "Log started:", "Log ended:", "time->", "http ",
        "https ", "h2 ", "ws ", "wss ", "grpcs "}) {
    if (text.take(label)) return true;
  }
  Scanner ahead = text;
  if (ahead.take('[')) {
    const Scanner inside = ahead;
    const std::string_view first = ahead.take_letters();
    if (ahead.take(' ') && (first.size() == 1 || severity_named(first)) && Scanner::is_digit(ahead.peek())) {
      text = ahead;
      return true;
    }
    ahead = inside;
    ahead.take_while([](char c) { return c != ']'; });
    if (!ahead.take(']')) return false;
  } else {
    const std::string_view word = ahead.take_while(
        [](char c) { return Scanner::is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; });
    if (word.empty()) return false;
    Scanner after = ahead;
    after.take_blanks();
    const bool is_redis = Scanner::is_digit(word.back()) && ahead.peek(2) == ' ' && ahead.take(':');
    if (is_redis && !ahead.take_one_of("MSCX")) return false;
    const bool is_letter = word.size() == 1 && Scanner::is_upper(word.front());
    if (!is_redis && !is_letter && !severity_named(word) && !after.take("| ") && !after.take("::"))
      return false;
  }
  text = ahead;
  return true;
}

std::optional<Timestamp> time_after_labels(Scanner text) {
  constexpr int kMostLabels = 4;
  for (int labels = 0; labels <= kMostLabels; ++labels) {
    Scanner ahead = text;
    ahead.take_one_of("[(<\"'");
    if (const auto time = take_application_timestamp(ahead)) return time;
    if (!take_label(text)) break;
    text.take_while(
        [](char c) { return Scanner::is_blank(c) || c == ':' || c == '|' || c == ',' || c == '-'; });
  }
  return std::nullopt;
}

// As in an access log: 192.0.2.4 - - [04/Mar/2025:10:15:02 +0100]. Some of the fields before it are the
// client's to choose, but the server's own time is the last thing before the request.
std::optional<Timestamp> time_in_brackets(std::string_view line) {
  line = line.substr(0, line.find('"'));
  std::optional<Timestamp> found;
  for (std::size_t at = line.find(" ["); at < kTimeWithin; at = line.find(" [", at + 1)) {
    Scanner text(line.substr(at + 2));
    const auto time = take_application_timestamp(text);
    if (!time || !text.take(']')) continue;
    if (!found || text.rest() == " ") found = time;
  }
  return found;
}

// "Warning,3/14/2025 10:15:02 AM,Service": the first column that holds a time and nothing else.
std::optional<Timestamp> time_in_column(std::string_view line) {
  constexpr std::string_view kDividers = "\t,;|";
  for (std::size_t at = line.find_first_of(kDividers); at < kTimeWithin;
       at = line.find_first_of(kDividers, at + 1)) {
    Scanner text(line.substr(at + 1));
    text.take(' ');
    text.take('"');
    const auto time = take_application_timestamp(text);
    text.take('"');
    text.take(' ');
    if (time && (text.at_end() || text.peek() == line[at])) return time;
  }
  return std::nullopt;
}

// Squid and Zeek begin with seconds since 1970, and Nagios puts them in brackets.
void read_leading_number(Header& header) {
  Scanner text(header.message);
  const bool bracketed = text.take('[');
  const bool has_fraction = text.peek(10) == '.';
  const auto time = take_epoch_number(text);
  if (!time || !(bracketed ? text.take(']') : text.take_one_of(" \t|,;:"))) return;
  header.time = time;
  if (!bracketed && !has_fraction) header.form = Header::Form::kBareNumber;
}

// Docker Compose puts "web-1  | " before each line, which may then be in any form.
void read_after_container_name(Header& header) {
  Scanner text(header.message);
  if (host_shape(text.take_word()) < HostShape::kWord || !text.take_blanks() || !text.take("| ")) return;
  Header inner{.message = text.rest()};
  read_named_fields(inner);
  header.time = inner.time;
}

}  // namespace

void read_application_time(Header& header, Transport transport) {
  const Scanner text(header.message);
  // In a syslog message, only a time in brackets at the very start is surely the message's own.
  if (header.priority && transport != Transport::kFile) {
    if (Scanner ahead = text; ahead.take('[')) header.time = take_application_timestamp(ahead);
    return;
  }
  if (Scanner::is_blank(text.peek())) return;
  header.time = time_after_labels(text);
  if (!header.time) header.time = glog_time(text);
  if (!header.time) header.time = old_mysql_time(text);
  if (!header.time) read_after_container_name(header);
  if (header.time) return;

  // An address or a name leads an access log's line, and a label a sentence that only mentions a time.
  if (!Scanner(text).take_word().ends_with(':') || text.peek() == '[')
    header.time = time_in_brackets(header.message);
  if (header.time || transport != Transport::kFile) return;
  read_leading_number(header);
  if (header.time) return;
  header.time = time_in_column(header.message);
  if (header.time) header.form = Header::Form::kColumn;
}

}  // namespace ratchetlog
