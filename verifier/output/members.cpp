#include "verifier/output/members.hpp"

#include <algorithm>
#include <vector>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/filter/fields.hpp"

namespace ratchetlog {
namespace {

// An object, sorted by name, in which a name that repeats has an array. Empty if there is no field.
std::string_view fields_as_json(const Record& record, std::string& json) {
  // Long names over many short values could otherwise make gigabytes of one message.
  constexpr std::size_t kMostBytes = 16 << 20;
  struct Spelt {
    std::size_t name;
    std::size_t value;
    std::size_t end;
  };
  thread_local std::string text;
  thread_local std::vector<Spelt> fields;
  text.clear();
  fields.clear();
  for_each_field(record, [](const RecordField& field) {
    if (text.size() > kMostBytes) return;
    const std::size_t name = text.size();
    append_json_string(text, field.name);
    const std::size_t value = text.size();
    append_json_string(text, field.value);
    fields.push_back({name, value, text.size()});
  });
  const auto name_of_field = [](const Spelt& field) {
    return std::string_view(text).substr(field.name, field.value - field.name);
  };
  std::ranges::sort(fields, {},
                    [&](const Spelt& field) { return std::pair(name_of_field(field), field.name); });

  json.clear();
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const std::string_view name = name_of_field(fields[index]);
    const bool is_first = index == 0 || name_of_field(fields[index - 1]) != name;
    const bool is_last = index + 1 == fields.size() || name_of_field(fields[index + 1]) != name;
    json += index == 0 ? '{' : ',';
    if (is_first) json.append(name).append(is_last ? ":" : ":[");
    json.append(text, fields[index].value, fields[index].end - fields[index].value);
    if (is_last && !is_first) json += ']';
  }
  if (!json.empty()) json += '}';
  return json;
}

}  // namespace

MemberValue value_of(Member member, const FoundEntry& entry, std::string& scratch) {
  const Record& record = entry.record;
  const auto unless_empty = [](std::string_view text) { return text.empty() ? MemberValue() : text; };
  const auto unless_redacted = [&](std::string_view text) {
    return entry.redacted != nullptr ? MemberValue() : text;
  };
  const auto number_if = [](bool is_there, auto number) {
    return is_there ? MemberValue(static_cast<std::int64_t>(number)) : MemberValue();
  };
  switch (member) {
    case Member::kSeq: return entry.seq;
    case Member::kPeriod: return number_if(entry.period.has_value(), entry.period.value_or(0));
    case Member::kTrust: return name_of(entry.trust);
    case Member::kReceivedAt: return unless_redacted(scratch = format_instant(record.received_at));
    case Member::kTransport: return unless_redacted(name_of(record.transport));
    case Member::kPeer: return unless_empty(record.peer);
    case Member::kFacility: return number_if(record.priority.has_value(), record.priority.value_or(0) / 8);
    case Member::kSeverity: return number_if(record.priority.has_value(), record.priority.value_or(0) % 8);
    case Member::kHost: return unless_empty(record.text(record.host));
    case Member::kApp: return unless_empty(record.text(record.app));
    case Member::kProcid: return unless_empty(record.text(record.procid));
    case Member::kMsgid: return unless_empty(record.text(record.msgid));
    case Member::kEventTime:
      return unless_empty(scratch = record.event_time ? format_instant(*record.event_time) : "");
    case Member::kSd: return unless_empty(record.sd);
    case Member::kMessage: return unless_redacted(record.text(record.message));
    case Member::kFullLength: return number_if(record.full_length != 0, record.full_length);
    case Member::kRawB64: return unless_redacted(scratch = to_base64(bytes_of(record.raw)));
    case Member::kRedacted:
      return entry.redacted != nullptr ? MemberValue(std::string_view(entry.redacted->reason))
                                       : MemberValue();
    case Member::kLog: return entry.log;
    case Member::kSender: return unless_empty(sender_of(record));
    case Member::kFields: break;
  }
  return unless_empty(fields_as_json(record, scratch));
}

}  // namespace ratchetlog
