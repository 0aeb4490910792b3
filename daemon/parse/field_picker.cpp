#include "daemon/parse/field_picker.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "daemon/parse/words.hpp"
#include "daemon/parse/zone_suffix.hpp"

namespace ratchetlog {
namespace {

using Role = FieldPicker::Role;

// Names are compared in small letters, without "_", "-" and "@". The better name for a role comes first.
constexpr auto kFieldNames = std::to_array<std::pair<Role, std::string_view>>({
    {Role::kJournalTime, "sourcerealtimetimestamp realtimetimestamp"},
    {Role::kUtcTime, "utctime timeutc timestamputc startutc"},
    {Role::kTime,
     "timestamp time ts t t.$date datetime datetime.date timeiso8601 timelocal eventtime eventtimestamp "
     "logtime "
     "asctime timemillis instant.epochsecond timestamp.seconds timestampseconds timeunixnano timecreated "
     "timegenerated requestreceivedtimestamp edgestarttimestamp isodate "
     "date unixtime epoch msec starttime startedat published"},
    {Role::kUtcTime, "creationtime"},
    {Role::kNanoseconds, "instant.nanoofsecond timestamp.nanos timestampnanos"},
    {Role::kZone, "tz timezone datetime.timezone"},
    {Role::kHost,
     "hostname host.name host.hostname devname devicename computer computername machinename host"},
    {Role::kApp,
     "syslogidentifier comm app appname app.name application applicationname program programname ident "
     "service "
     "servicename service.name providername sourcename"},
    {Role::kBunyanName, "name"},
    {Role::kProcid, "pid syslogpid procid processid process.pid"},
    {Role::kMsgid, "messageid"},
    {Role::kLevel,
     "levelname leveldisplayname severitytext level log.level loglevel lvl l severity errorseverity pri"},
    {Role::kSyslogSeverity, "priority"},
    {Role::kFacility, "syslogfacility"},
    {Role::kJournalMessage, "message"},
    {Role::kPinoSign, "msg"},
    {Role::kGelfSign, "shortmessage"},
});

struct FieldMeaning {
  Role role;
  std::size_t rank;
};

const FieldMeaning* meaning_of_field(std::string_view parent, std::string_view name) {
  static const auto meanings = [] {
    std::unordered_map<std::string_view, FieldMeaning> all;
    for (const auto& [role, list] : kFieldNames) {
      for (Scanner names(list); !names.at_end(); names.take_blanks()) {
        const FieldMeaning meaning{role, all.size()};
        all.emplace(names.take_word(), meaning);
      }
    }
    return all;
  }();
  std::array<char, 40> key{};
  std::size_t size = 0;
  if (parent.size() + name.size() >= key.size()) return nullptr;
  for (const std::string_view part : {parent, std::string_view(parent.empty() ? "" : "."), name}) {
    for (const char c : part) {
      if (c != '_' && c != '-' && c != '@') key[size++] = Scanner::to_lower(c);
    }
  }
  const auto found = meanings.find({key.data(), size});
  return found == meanings.end() ? nullptr : &found->second;
}

std::optional<int> whole_number_in(std::string_view value) {
  Scanner text(value);
  int number = 0;
  return text.take_number<1, 9>(number) && text.at_end() ? std::optional(number) : std::nullopt;
}

// A field is a slice of the line, so a value with an escape in it cannot be one.
bool is_plain_name(std::string_view value) {
  return value != "-" && value != "null" && value.size() <= Record::kMaxName &&
         std::ranges::none_of(value,
                              [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '\\'; });
}

}  // namespace

void FieldPicker::add(std::string_view parent, std::string_view name, std::string_view value) {
  const FieldMeaning* meaning = value.empty() ? nullptr : meaning_of_field(parent, name);
  if (meaning == nullptr) return;
  auto [role, rank] = *meaning;
  if (role == Role::kTime || role == Role::kUtcTime || role == Role::kJournalTime) {
    add_time(role, rank, value);
    CivilTime ignored;
    if (Scanner date(value); take_numeric_date(date, ignored) && date.at_end()) role = Role::kDate;
    if (value.find(':') <= 2) role = Role::kClock;
  }
  const bool is_name = role >= Role::kHost && role <= Role::kMsgid;
  if (is_name && !is_plain_name(value)) return;
  if (role == Role::kHost && host_shape(value) == HostShape::kNone) return;
  Pick& pick = picks_[static_cast<std::size_t>(role)];
  if (pick.value.empty() || rank < pick.rank) pick = {value, rank};
}

void FieldPicker::add_time(Role role, std::size_t rank, std::string_view value) {
  // A number under such a name may be a duration, so a date that is written out goes first.
  constexpr std::size_t kNumberPenalty = 15;
  if (role == Role::kTime && value.find(':') == std::string_view::npos) rank += kNumberPenalty;
  if (time_ && rank >= time_rank_) return;
  auto time = timestamp_in(value);
  if (!time) return;
  if (role == Role::kUtcTime && !time->names_zone()) time->utc_offset = 0;
  time_ = time;
  time_rank_ = rank;
}

std::optional<Timestamp> FieldPicker::time() const {
  std::optional<Timestamp> time = time_;
  if (!time) {
    time = Timestamp{.style = Timestamp::Style::kSpaced};
    Scanner date(value_of(Role::kDate));
    Scanner clock(value_of(Role::kClock));
    if (!take_numeric_date(date, time->shown) || !take_time_and_zone(clock, *time)) return std::nullopt;
    if (!clock.at_end()) time->unreadable = true;
  }
  if (const auto nanoseconds = whole_number_in(value_of(Role::kNanoseconds)))
    time->shown.micro = *nanoseconds / 1000;
  read_zone_field(value_of(Role::kZone), *time);
  return time;
}

std::optional<std::uint8_t> FieldPicker::priority() const {
  const auto has = [this](Role role) { return !value_of(role).empty(); };
  std::optional<int> severity = severity_named(value_of(Role::kLevel));
  const auto level = whole_number_in(value_of(Role::kLevel));
  if (has(Role::kJournalTime)) {
    severity = whole_number_in(value_of(Role::kSyslogSeverity));
  } else if (level && has(Role::kGelfSign)) {
    severity = level;
  } else if (level && has(Role::kPinoSign) && *level >= 10 && *level <= 60 && *level % 10 == 0) {
    constexpr std::array kPinoSeverities{7, 7, 6, 4, 3, 2};
    severity = kPinoSeverities[static_cast<std::size_t>(*level / 10 - 1)];
  } else if (!severity) {
    severity = severity_named(value_of(Role::kSyslogSeverity));
  }
  if (!severity || *severity > 7) return std::nullopt;
  const int facility = whole_number_in(value_of(Role::kFacility)).value_or(1);
  return static_cast<std::uint8_t>(8 * (facility < 24 ? facility : 1) + *severity);
}

void FieldPicker::fill(Header& header) const {
  if (!header.time) header.time = time();
  if (!header.priority) header.priority = priority();
  if (header.host.empty()) header.host = value_of(Role::kHost);
  if (header.app.empty()) {
    header.app = value_of(Role::kApp);
    header.procid = value_of(Role::kProcid);
    const bool is_bunyan = whole_number_in(value_of(Role::kLevel)) && !header.procid.empty();
    if (header.app.empty() && is_bunyan) header.app = value_of(Role::kBunyanName);
  }
  if (value_of(Role::kJournalTime).empty()) return;
  header.msgid = value_of(Role::kMsgid);
  const std::string_view message = value_of(Role::kJournalMessage);
  if (!message.empty() && message.find('\\') == std::string_view::npos) header.message = message;
}

}  // namespace ratchetlog
