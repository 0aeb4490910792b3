#include "daemon/parse/line_parser.hpp"

#include "daemon/parse/calendar_names.hpp"
#include "daemon/parse/words.hpp"

namespace ratchetlog {
namespace {

// journalctl and Android put these between entries.
bool is_divider(std::string_view line) {
  for (const std::string_view start : {"-- Boot ", "-- Reboot ", "-- Logs begin", "-- Journal begins",
                                       "-- No entries", "--------- beginning of"}) {
    if (line.starts_with(start)) return true;
  }
  return false;
}

// As text, a Windows event has its time some lines down, after "Date:".
bool begins_windows_event(std::string_view line) {
  return line.starts_with("Event[") || line.starts_with("Log Name:");
}

std::optional<Timestamp> windows_event_date(Scanner line) {
  line.take_blanks();
  if (!line.take("Date:")) return std::nullopt;
  line.take_blanks();
  return timestamp_in(line.rest());
}

// A time of day near the start is likely the line's own, in a form that is not understood.
bool begins_with_clock_time(std::string_view line) {
  Scanner text(line);
  for (int words = 0; words < 4; ++words, text.take_blanks()) {
    const std::string_view word = text.take_word();
    if (has_clock_time(word)) return true;
    if (word.ends_with(':')) break;
  }
  return false;
}

// A time without a year may have a weekday, which can show that it was given the wrong one.
bool has_wrong_year(std::string_view line, const Timestamp& time, Micros instant) {
  if (time.has_year || time.style != Timestamp::Style::kMonthName) return false;
  CivilTime date = time.shown;
  // In UTC it may be on the other side of New Year.
  date.year = to_civil(instant + (date.month <= 6 ? kDay : -kDay)).year;
  return contradicts_weekday(line, date);
}

}  // namespace

void LineParser::begin_file(const FileFacts& facts) { dater_.begin_file(facts); }

void LineParser::parse(Record& record, Micros written_by) {
  const std::string_view line = record.raw;
  Header header = reader_.read(line, Transport::kFile);
  if (begins_windows_event(line)) header = {.message = line};
  if (line.starts_with('#')) note_w3c_directive(line);
  if (!header.time && awaits_windows_date_) header.time = windows_event_date(Scanner(line));
  const bool is_windows_date = awaits_windows_date_ && header.time;

  continued_ = !is_windows_date && continues_entry(line, header);
  if (continued_ && header.time) header = {.message = line};
  set_fields(record, header);
  if (!continued_) {
    if (header.time && is_w3c_ && !w3c_time_is_local_ && !header.time->names_zone())
      header.time->utc_offset = 0;
    entry_time_ = header.time ? dater_.instant_of(*header.time, written_by) : std::nullopt;
    if (header.form == Header::Form::kBareNumber && entry_time_ > written_by + kDay) entry_time_.reset();
    if (entry_time_ && has_wrong_year(line, *header.time, *entry_time_)) entry_time_.reset();
    entry_form_ = header.form;
    entry_is_indented_ = !is_windows_date && Scanner::is_blank(Scanner(line).peek());
    awaits_windows_date_ = begins_windows_event(line);
    if (!header.time && !awaits_windows_date_) entry_form_.reset();
  }
  record.event_time = entry_time_;
}

bool LineParser::continues_entry(std::string_view line, const Header& header) const {
  using Form = Header::Form;
  if (!entry_form_ || (header.priority && header.form == Form::kText)) return false;
  const bool is_indented = Scanner::is_blank(Scanner(line).peek()) && !entry_is_indented_;
  if (header.time) {
    if (is_indented) return header.app.empty();
    // A date in a column or a large number is only content, in a file whose entries begin otherwise.
    return header.form >= Form::kColumn && header.form != entry_form_;
  }
  if (is_indented) return true;
  if (header.form == Form::kFields && entry_form_ == Form::kFields) return false;
  if (is_w3c_ && line.starts_with('#')) return false;
  return header.procid.empty() && !is_divider(line) && !begins_windows_event(line) &&
         !begins_with_clock_time(line);
}

// The W3C format, which IIS writes, is in UTC. Windows Firewall says if it departs from that.
void LineParser::note_w3c_directive(std::string_view line) {
  if (line.starts_with("#Time Format: ")) w3c_time_is_local_ = line.ends_with("Local");
  if (line.starts_with("#Software: Microsoft Internet Information S") ||
      (line.starts_with("#Fields:") && line.find("date time") != std::string_view::npos)) {
    is_w3c_ = true;
  }
}

}  // namespace ratchetlog
