#include "verifier/output/entries.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/filter/fields.hpp"
#include "schema/filter/json_members.hpp"
#include "verifier/output/csv.hpp"
#include "verifier/output/members.hpp"

namespace ratchetlog {
namespace {

constexpr const char* kRed = "\033[1;31m";
constexpr const char* kYellow = "\033[1;33m";
constexpr const char* kCyan = "\033[36m";
constexpr const char* kDim = "\033[2m";
constexpr const char* kOnRed = "\033[1;37;41m";
constexpr const char* kOnYellow = "\033[30;43m";

void append_painted(std::string& out, const char* colour, std::string_view text) {
  if (colour != nullptr) out += colour;
  out += text;
  if (colour != nullptr) out += "\033[0m";
}

// Marks come first on the line, where no sender's text can stand.
void append_marks(std::string& out, const Entry& entry, bool in_colour) {
  const auto mark = [&](std::string_view name, const char* colour) {
    append_painted(out, in_colour ? colour : nullptr, "[" + std::string(name) + "]");
    out += ' ';
  };
  if (entry.trust != Trust::kTrusted)
    mark(name_of(entry.trust), entry.trust == Trust::kSuspect ? kOnYellow : kOnRed);
  if (entry.redacted != nullptr) mark("redacted", kCyan);
  if (entry.redacted == nullptr && entry.record.transport == Transport::kFile) mark("imported", kCyan);
}

// An event has no host. Its place, which never looks empty for a sender, tells the two apart.
std::string host_of_sender(const Record& record) {
  const std::string_view host = record.text(record.host);
  if (host.empty())
    return peer_address_of(record).empty() ? "-" : "(" + printable(peer_address_of(record)) + ")";
  const bool starts_visibly = host.front() > ' ' && host.front() <= '~' && host.front() != '(';
  return starts_visibly ? printable(host) : '"' + printable(host) + '"';
}

const char* colour_of(const Record& record) {
  const int severity = record.priority.value_or(7) % 8;
  return severity <= 3                          ? kRed
         : severity == 4                        ? kYellow
         : record.transport == Transport::kSelf ? kCyan
                                                : nullptr;
}

void append_in_brackets(std::string& out, std::string_view label, std::string_view text) {
  out.append(" [").append(label).append(text).append("]");
}

}  // namespace

EntryWriter::EntryWriter(EntryStyle style)
    : style_(std::move(style)),
      append_(style_.form == "short"     ? &EntryWriter::append_short
              : style_.form == "verbose" ? &EntryWriter::append_verbose
              : style_.form == "json"    ? &EntryWriter::append_json
              : style_.form == "csv"     ? &EntryWriter::append_csv
                                         : &EntryWriter::append_raw),
      fields_(FieldCondition::parse(style_.filter.fields)) {
  for (const auto* words : {&style_.filter.words, &style_.filter.any_words}) {
    for (const std::string& word : *words) words_.emplace_back(word);
  }
}

std::string EntryWriter::heading() const {
  if (style_.form != "csv") return "";
  std::string heading;
  for (const MemberInfo& each : kMembers) {
    if (each.member != Member::kRawB64) heading.append(heading.empty() ? "" : ",").append(each.name);
  }
  return heading + (style_.has_context ? ",context\n" : "\n");
}

void EntryWriter::append_short(std::string& out, const FoundEntry& entry) const {
  const Record& record = entry.record;
  append_marks(out, entry, style_.in_colour);
  if (style_.names_log) out.append(printable(entry.log)).append(":");
  if (entry.redacted != nullptr) {
    out += fmt::format("{} by an order of {}: {}\n", entry.seq, format_instant(entry.redacted->ordered_at),
                       printable(entry.redacted->reason));
    return;
  }
  out.append(std::to_string(entry.seq))
      .append(" ")
      .append(format_instant(time_of(record, style_.time)))
      .append(" ");
  if (record.transport != Transport::kSelf) out += host_of_sender(record);
  out += ' ';
  if (!record.app.empty()) {
    out += printable(record.text(record.app));
    if (!record.procid.empty()) out.append("[").append(printable(record.text(record.procid))).append("]");
    out += ": ";
  }
  append_painted(out,
                 !style_.in_colour  ? nullptr
                 : entry.is_context ? kDim
                                    : colour_of(record),
                 printable(record.text(record.message)));
  if (style_.form == "short") append_notable_fields(out, record);
  if (record.full_length != 0)
    append_in_brackets(out, "cut from ", std::to_string(record.full_length) + " bytes");
  if (style_.time == TimeKind::kEvent) {
    if (!record.event_time && record.transport != Transport::kSelf) append_in_brackets(out, "undated", "");
  } else if (record.transport == Transport::kFile && record.event_time) {
    append_in_brackets(out, "dated ", format_instant(*record.event_time));
  }
  out += '\n';
}

// Structured data, except what `logger` says of its clock; and of the other fields that the line does not
// show, those that the search asked for.
void EntryWriter::append_notable_fields(std::string& out, const Record& record) const {
  constexpr std::size_t kMostBytes = 1 << 20;
  const std::size_t start = out.size();
  std::set<std::string> shown;
  const auto append = [&](const RecordField& field) {
    if (out.size() - start >= kMostBytes) return;
    const auto [pair, is_new] = shown.insert(printable(field.name) + "=" + printable(field.value));
    if (is_new) out.append(out.size() == start ? " [" : " ").append(*pair);
  };
  if (!record.sd.empty() && record.transport != Transport::kSelf) {
    for_each_json_member(record.sd, [&](const RecordField& field) {
      if (!field.name.starts_with("timeQuality.")) append(field);
    });
  }
  if (!words_.empty() || !fields_.empty()) {
    for_each_attached_field(record, [&](const RecordField& field) {
      const auto is_only_here = [&](const Word& word) {
        return word.is_in(field.value) && !word.is_in(record.text(record.message));
      };
      if (std::ranges::any_of(words_, is_only_here) ||
          std::ranges::any_of(fields_,
                              [&](const FieldCondition& each) { return field.is_called(each.name); })) {
        append(field);
      }
    });
  }
  if (out.size() != start) out += ']';
}

void EntryWriter::append_verbose(std::string& out, const FoundEntry& entry) const {
  constexpr std::size_t kMostBytes = 16 << 20;
  append_short(out, entry);
  const std::size_t start = out.size();
  std::string scratch;
  for (const Member member : {Member::kReceivedAt, Member::kEventTime, Member::kTransport, Member::kPeer,
                              Member::kFacility, Member::kSeverity, Member::kMsgid}) {
    const MemberValue value = value_of(member, entry, scratch);
    const std::string_view name = kMembers.at(static_cast<std::size_t>(member)).name;
    if (const auto* text = std::get_if<std::string_view>(&value))
      out += fmt::format("  {}: {}\n", name, printable(*text));
    if (const auto* number = std::get_if<std::int64_t>(&value))
      out += fmt::format("  {}: {}\n", name, *number);
  }
  for_each_field(entry.record, [&](const RecordField& field) {
    if (out.size() - start < kMostBytes)
      out += fmt::format("    {}={}\n", printable(field.name), printable(field.value));
  });
}

// Written by hand, because building a tree of values for each of millions of entries is too slow.
void EntryWriter::append_json(std::string& out, const FoundEntry& entry) const {
  thread_local std::string scratch;
  for (const MemberInfo& each : kMembers) {
    out += each.member == Member::kSeq ? '{' : ',';
    const MemberValue value = value_of(each.member, entry, scratch);
    const auto* text = std::get_if<std::string_view>(&value);
    // A tampered row can hold anything as its structured data.
    if (text != nullptr && each.member == Member::kSd) {
      append_json_member(out, each.name, {each.kind, *text});
      continue;
    }
    out.append("\"").append(each.name).append("\":");
    if (text != nullptr) {
      each.kind == Cell::Kind::kObject ? void(out += *text) : append_json_string(out, *text);
    } else {
      const auto* number = std::get_if<std::int64_t>(&value);
      out += number != nullptr ? std::to_string(*number) : "null";
    }
  }
  if (style_.has_context) out += entry.is_context ? R"(,"context":true)" : R"(,"context":false)";
  out += "}\n";
}

void EntryWriter::append_csv(std::string& out, const FoundEntry& entry) const {
  thread_local std::string scratch;
  for (const MemberInfo& each : kMembers) {
    if (each.member == Member::kRawB64) continue;
    if (each.member != Member::kSeq) out += ',';
    const MemberValue value = value_of(each.member, entry, scratch);
    if (const auto* number = std::get_if<std::int64_t>(&value)) out += std::to_string(*number);
    if (const auto* text = std::get_if<std::string_view>(&value))
      each.is_from_outside ? append_csv_text(out, *text) : void(out += *text);
  }
  if (style_.has_context) out += entry.is_context ? ",true" : ",false";
  out += '\n';
}

void EntryWriter::append_raw(std::string& out, const FoundEntry& entry) const {
  if (style_.on_terminal) {
    append_marks(out, entry, style_.in_colour);
    out.append(printable(entry.record.raw)).append("\n");
  } else if (entry.redacted == nullptr) {
    out.append(entry.record.raw).append("\n");
  }
}

bool wants_colour(std::string_view choice) {
  if (choice != "auto") return choice == "always";
  const auto setting = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return isatty(STDOUT_FILENO) == 1 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
}

}  // namespace ratchetlog
