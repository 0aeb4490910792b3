#include "daemon/parse/zone_suffix.hpp"

#include <algorithm>

#include "daemon/parse/vendors.hpp"
#include "daemon/parse/words.hpp"
#include "schema/base/zone_names.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kSharedAbbreviations = "CST IST BST AST";

// Nearly all other abbreviations end in T, as these words of logs do.
constexpr std::string_view kWordsLikeZones =
    "ABORT ALERT ALT APT AT AUDIT BOOT BUT CERT CHAT CNAT COUNT CRIT CUT DNAT DOT EDIT EVENT EXIT EXT FAULT "
    "FIRST GET GIT GOT GRANT GUEST HALT HINT HIT HOST INET INIT INPUT INT IOT JIT JWT LAST LEFT LIMIT LIST "
    "LOST MOUNT MQTT NAT NET NEXT NOT OUT PART POINT PORT POST PRINT PUT QUIT RESET REST ROOT RST RTT SENT "
    "SET SLOT SNAT SORT SPLIT START STAT TEST TEXT TXT UNIT WAIT";

constexpr std::string_view kZoneAreas =
    "Africa America Antarctica Arctic Asia Atlantic Australia Canada Etc Europe Indian Pacific US";

// 1 or -1, or 0 if there is no sign. French and Nordic locales write the typographer's minus.
int take_sign(Scanner& text) {
  if (text.take('+')) return 1;
  return text.take('-') || text.take("\u2212") ? -1 : 0;
}

bool at_signed_number(Scanner text) { return take_sign(text) != 0 && Scanner::is_digit(text.peek()); }

// Requires at_signed_number(). After UTC or GMT, the hours may be one digit.
void take_offset_of(Scanner& text, Timestamp& time, bool after_utc) {
  time.utc_offset = take_utc_offset(text);
  if (time.utc_offset && !(text.peek() == '.' && Scanner::is_digit(text.peek(1)))) return;
  const int sign = take_sign(text);
  const std::string_view hours = text.take_digits();
  bool understood = after_utc && hours.size() == 1;
  while (Scanner::is_digit(text.peek(1)) && text.take_one_of(":.")) {
    text.take_digits();
    understood = false;
  }
  if (understood) {
    time.utc_offset = sign * (hours.front() - '0') * kHour;
  } else {
    time.unreadable = true;
  }
}

// UTC or GMT, and the offset from it if there is one.
bool take_utc_name(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  const std::string_view name = ahead.take_letters();
  if (!Scanner::spells(name, "utc") && !Scanner::spells(name, "gmt")) return false;
  if (ahead.peek(1) == '+' && Scanner::is_digit(ahead.peek(2))) ahead.take(' ');
  if (Scanner spaced = ahead; spaced.take(" -") && spaced.peek(2) == ':') ahead.take(' ');
  if (at_signed_number(ahead)) {
    take_offset_of(ahead, time, true);
  } else if (at_name_end(ahead)) {
    time.utc_offset = 0;
  } else {
    return false;
  }
  text = ahead;
  return true;
}

// Europe/Berlin
bool take_zone_database_name(Scanner& text, Timestamp& time) {
  Scanner area = text;
  const std::string_view name = area.take_letters();
  if (!area.take('/') || !Scanner::is_upper(area.peek()) || !is_listed(name, kZoneAreas)) return false;
  time.zone_name = text.take_while(
      [](char c) { return Scanner::is_alphanumeric(c) || c == '/' || c == '_' || c == '-' || c == '+'; });
  return true;
}

// "Pacific Standard Time", as Windows and Java spell zones out.
bool take_long_zone_name(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  for (int words = 0; words < 4 && Scanner::is_upper(ahead.peek()); ++words) {
    const std::string_view word = ahead.take_letters();
    ahead.take('.');
    if (!ahead.take(' ')) break;
    if (words == 0 || !ahead.rest().starts_with("Time") ||
        !is_listed(word, "Standard Daylight Summer Mean Universal European")) {
      continue;
    }
    if (word == "Universal" || text.rest().starts_with("Greenwich Mean")) {
      time.utc_offset = 0;
    } else {
      time.unreadable = true;
    }
    ahead.take("Time");
    text = ahead;
    return true;
  }
  return false;
}

// Whether a word in capitals that no table has must be a zone, going by what comes `after` it.
bool stands_as_zone(std::string_view name, Scanner after, const Timestamp& time) {
  if (severity_named(name)) return false;
  // On a Cisco device the zone is called whatever its admin typed.
  if (after.rest().starts_with(": %")) return name.ends_with('T');
  if (is_listed(name, kWordsLikeZones)) return false;
  if (after.peek() == ']' || after.peek() == ')') return true;
  const bool looks_like_zone = name.size() >= 3 && name.ends_with('T');
  Scanner next = after;
  int number = 0;
  if (!time.has_year && next.take(' ') && next.take_number<4>(number) && next.at_word_end()) {
    return number >= 1970 && number <= 2099;
  }
  if (time.style == Timestamp::Style::kSpaced) {
    // PostgreSQL puts its pid next, and journalctl a host and a tag.
    next = after;
    if (next.take(" [") && next.take_number<1, 9>(number) && next.take_one_of("]-")) return true;
    if (looks_like_zone) return true;
  }
  const bool before_word = after.take_blanks();
  next = after;
  if (begins_known_payload(after.rest()) || priority_named(Scanner(after).take_word()) || take_level(next)) {
    // A syslog daemon would put a host here, but in a date with its year it is more likely a zone.
    return looks_like_zone && time.has_year && name.size() == 3;
  }
  if (looks_like_zone && name.size() <= 4 && (before_word || after.at_end())) return true;
  if (!before_word || host_shape(after.take_word()) < HostShape::kWord) return false;
  after.take_blanks();
  const auto tag = take_tag(after);
  return tag && (looks_like_zone || (time.style == Timestamp::Style::kSpaced && !tag->procid.empty()));
}

bool take_abbreviation(Scanner& text, Timestamp& time, bool must_be_zone) {
  Scanner ahead = text;
  const std::string_view name = ahead.take_while([](char c) { return Scanner::is_upper(c); });
  if (name.size() < 2 || name.size() > 5) return false;
  auto offset = offset_of_common_zone(name);
  const bool is_common = offset || is_listed(name, kSharedAbbreviations);
  if (is_common && at_signed_number(ahead) &&
      (ahead.peek() == '+' || time.style == Timestamp::Style::kSpaced)) {
    // CST-8 is east of Greenwich to POSIX and west of it to most people.
    take_offset_of(ahead, time, true);
    time.unreadable = true;
  } else if (is_common && Scanner::is_digit(ahead.peek()) && ahead.peek(2) == 'D' && ahead.peek(3) == 'T') {
    ahead.take_bytes(4);  // EST5EDT
    time.unreadable = true;
  } else if (!at_name_end(ahead)) {
    return false;
  } else {
    if (!is_common) {
      if (!must_be_zone && time.style != Timestamp::Style::kSpaced && tag_follows(ahead)) return false;
      offset = offset_of_rare_zone(name);
      if (!offset && !must_be_zone && !stands_as_zone(name, ahead, time)) return false;
    }
    time.utc_offset = offset;
    time.zone_name = name;
  }
  text = ahead;
  return true;
}

bool take_zone_name(Scanner& text, Timestamp& time, bool must_be_zone) {
  if (take_utc_name(text, time)) return true;
  return Scanner::is_upper(text.peek()) &&
         (take_zone_database_name(text, time) || take_abbreviation(text, time, must_be_zone) ||
          take_long_zone_name(text, time));
}

// After a space, a signed number may as well begin the message. Zones lie on quarter hours.
bool take_spaced_offset(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  const auto offset = take_utc_offset(ahead);
  if (offset && *offset % (15 * kMinute) == 0 && at_name_end(ahead)) {
    time.utc_offset = offset;
    text = ahead;
    // Go repeats it by name.
    Timestamp repeated;
    if (ahead.take(' ') && (ahead.take("UTC") || take_abbreviation(ahead, repeated, false)) &&
        ahead.at_word_end()) {
      text = ahead;
    }
    return true;
  }
  if (text.peek() != '+') return false;
  ahead = text;
  Timestamp doubtful;
  take_offset_of(ahead, doubtful, false);
  if (!at_name_end(ahead)) return false;
  time.unreadable = true;
  text = ahead;
  return true;
}

}  // namespace

std::optional<Micros> take_utc_offset(Scanner& text) {
  Scanner ahead = text;
  const int sign = take_sign(ahead);
  if (sign == 0) return std::nullopt;
  int hours = 0;
  int minutes = 0;
  if (int both = 0; ahead.take_number<4>(both)) {
    hours = both / 100;
    minutes = both % 100;
  } else if (ahead.take_number<2>(hours) ||
             (ahead.peek(1) == ':' && Scanner::is_digit(ahead.peek(2)) && ahead.take_number<1>(hours))) {
    if (Scanner::is_digit(ahead.peek(1)) && ahead.take(':') && !ahead.take_number<2>(minutes))
      return std::nullopt;
  } else {
    return std::nullopt;
  }
  if (hours > 23 || minutes > 59) return std::nullopt;
  text = ahead;
  return sign * (hours * kHour + minutes * kMinute);
}

void take_attached_zone(Scanner& text, Timestamp& time) {
  if (text.at_word_end()) return;
  if (!Scanner::is_letter(text.peek(1)) && (text.take('Z') || text.take('z'))) {
    time.utc_offset = 0;
  } else if (at_signed_number(text)) {
    take_offset_of(text, time, false);
    if (time.style == Timestamp::Style::kSpaced && time.utc_offset.value_or(0) % (15 * kMinute) != 0) {
      time.unreadable = true;
    }
  } else if (Scanner::is_letter(text.peek()) && !take_zone_name(text, time, true)) {
    text.take_letters();
    time.unreadable = true;
  }
  // Java adds the zone's name to the offset.
  if (text.peek() != '[') return;
  Scanner ahead = text;
  Timestamp named;
  if (ahead.take('[') && (take_zone_database_name(ahead, named) || ahead.take("UTC")) && ahead.take(']')) {
    if (named.zone_name.empty()) named.utc_offset = 0;
    if (!time.names_zone()) {
      time.utc_offset = named.utc_offset;
      time.zone_name = named.zone_name;
    }
    text = ahead;
  }
}

void take_zone_word(Scanner& text, Timestamp& time) {
  Scanner ahead = text;
  if (time.names_zone() || !ahead.take_one_of(" \t,")) return;
  if (text.peek() == ' ') ahead.take(' ');
  Timestamp zoned = time;
  if (ahead.take_one_of("([")) {
    // Brackets also hold the names of threads, so only a known zone counts.
    const bool known =
        at_signed_number(ahead) ? take_spaced_offset(ahead, zoned) : take_zone_name(ahead, zoned, false);
    if (!known || !ahead.take_one_of(")]")) return;
    const std::string_view name = zoned.zone_name;
    if (!name.empty() && !zoned.utc_offset && name.find('/') == std::string_view::npos &&
        !is_listed(name, kSharedAbbreviations)) {
      return;
    }
  } else if (at_signed_number(ahead)) {
    if (text.peek() != ' ' || !take_spaced_offset(ahead, zoned)) return;
  } else if (ahead.peek() == 'Z' && !Scanner::is_alphanumeric(ahead.peek(1))) {
    ahead.take('Z');
    if (!at_name_end(ahead)) return;
    zoned.utc_offset = 0;
  } else if (!take_zone_name(ahead, zoned, false)) {
    return;
  }
  time = zoned;
  text = ahead;
}

void read_zone_field(std::string_view value, Timestamp& time) {
  if (time.names_zone() || value.empty()) return;
  Scanner text(value);
  take_attached_zone(text, time);
  if (!text.at_end()) time.unreadable = true;
}

}  // namespace ratchetlog
