#include "schema/filter/fields.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "schema/filter/json_members.hpp"
#include "schema/filter/pairs.hpp"

namespace ratchetlog {
namespace {

// An entry that was uploaded or imported has the transport that carried it, and may lack its cursor.
bool is_journal_entry(const Record& record) {
  if (record.transport == Transport::kJournal || record.raw.starts_with("__CURSOR=")) return true;
  if (record.message.start == 0) return record.message.empty() && record.raw.ends_with("\n\n");
  constexpr std::size_t kLengthSize = 8;
  const auto ends_with_line = [](std::string_view text, std::string_view line) {
    return text.ends_with(line) &&
           (text.size() == line.size() || text[text.size() - line.size() - 1] == '\n');
  };
  const std::string_view before = record.raw.substr(0, record.message.start);
  return ends_with_line(before, "MESSAGE=") ||
         (before.size() > kLengthSize &&
          ends_with_line(before.substr(0, before.size() - kLengthSize), "MESSAGE\n"));
}

// systemd's export format: NAME=VALUE on a line, or NAME on a line, a little-endian length and the value.
void for_each_journal_field(std::string_view rest, const FieldVisitor& visit) {
  bool has_passed_message = false;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const std::size_t equals = line.find('=');
    RecordField field{line.substr(0, equals)};
    if (equals != std::string_view::npos) {
      field.value = line.substr(equals + 1);
    } else {
      if (line.empty() || rest.size() < 8) return;
      std::uint64_t size = 0;
      for (unsigned index = 0; index < 8; ++index)
        size |= std::uint64_t{static_cast<std::uint8_t>(rest[index])} << 8 * index;
      field.value = rest.substr(8, size);
      rest.remove_prefix(std::min(rest.size(), 8 + field.value.size() + 1));
    }
    if (field.name == "MESSAGE" && !has_passed_message) {
      has_passed_message = true;
    } else if (!field.name.starts_with("__")) {
      visit(field);
    }
  }
}

std::size_t start_of_json(std::string_view text) {
  for (std::size_t brace = text.find('{'); brace != std::string_view::npos;
       brace = text.find('{', brace + 1)) {
    const std::size_t next = text.find_first_not_of(" \t\r\n", brace + 1);
    if (next != std::string_view::npos && text[next] == '"') return brace;
  }
  return std::string_view::npos;
}

bool holds_a_message(const RecordField& member) {
  constexpr std::array<std::string_view, 3> kNames{"msg", "message", "log"};
  return std::ranges::count(kNames, member.name) > 0;
}

// Visits the members of each JSON object in a text, and hands what lies around those to `visit_other`.
template <typename VisitOther>
void split_at_json(std::string_view rest, const FieldVisitor& visit_member, const VisitOther& visit_other) {
  while (!rest.empty()) {
    const std::string_view before = rest.substr(0, start_of_json(rest));
    visit_other(before);
    rest.remove_prefix(before.size());
    rest.remove_prefix(for_each_json_member(rest, visit_member));
  }
}

}  // namespace

bool is_audit_record(const Record& record) {
  // Every record is asked, and a bracket is far rarer than the letter that "audit(" starts with.
  const std::string_view message = record.text(record.message);
  for (std::size_t bracket = message.find('('); bracket != std::string_view::npos;
       bracket = message.find('(', bracket + 1)) {
    if (message.substr(0, bracket).ends_with("audit")) return true;
  }
  return record.text(record.app) == "audit";
}

std::string_view sd_within_raw(const Record& record) {
  if (record.sd.empty() || !record.raw.starts_with('{')) return {};
  std::string_view object = record.message.empty() ? record.raw : record.raw.substr(0, record.message.start);
  if (object.ends_with(' ')) object.remove_suffix(1);
  const std::string_view members = record.sd.substr(1);
  return object.ends_with(members) ? object.substr(object.size() - members.size()) : std::string_view();
}

void for_each_field_beside_sd(const Record& record, const FieldVisitor& visit) {
  if (is_journal_entry(record)) {
    for_each_journal_field(record.raw, visit);
  } else if (const std::string_view repeated = sd_within_raw(record); !repeated.empty()) {
    for_each_json_member({record.raw.data(), repeated.data()}, visit);
  } else if (record.message.start != 0 || record.message.empty()) {
    for_each_json_member(record.raw, visit);
  }
}

void for_each_attached_field(const Record& record, const FieldVisitor& visit) {
  for_each_field_beside_sd(record, visit);
  for_each_json_member(record.sd, visit);
}

void for_each_message_field(const Record& record, const FieldVisitor& visit) {
  const std::string_view message = record.text(record.message);
  const bool is_audit = is_audit_record(record);
  if (is_audit) for_each_pair(message, PairDialect::kAudit, visit);
  const auto visit_pairs = [&](std::string_view text) { for_each_pair(text, PairDialect::kPlain, visit); };
  split_at_json(
      message,
      [&](const RecordField& member) {
        visit(member);
        if (holds_a_message(member)) split_at_json(member.value, visit, visit_pairs);
      },
      [&](std::string_view text) {
        if (!is_audit) visit_pairs(text);
      });
}

void for_each_field(const Record& record, const FieldVisitor& visit) {
  for_each_attached_field(record, visit);
  for_each_message_field(record, visit);
}

std::optional<std::string> field_value(const Record& record, std::string_view name) {
  struct {
    std::optional<std::string> value;
    bool has_full_name = false;
  } best;
  for_each_field(record, [&best, &name](const RecordField& field) {
    if (best.has_full_name || !field.is_called(name)) return;
    best.has_full_name = field.name == name;
    if (best.has_full_name || !best.value) best.value = field.value;
  });
  return std::move(best.value);
}

void for_each_searchable_text(const Record& record, const std::function<void(std::string_view)>& visit) {
  for (const Slice slice : {record.message, record.host, record.app, record.procid, record.msgid}) {
    if (!slice.empty()) visit(record.text(slice));
  }
  for_each_attached_field(record, [&](const RecordField& field) { visit(field.value); });

  const std::string_view message = record.text(record.message);
  if (message.find('\\') == std::string_view::npos && !is_audit_record(record)) return;
  for_each_message_field(record, [&](const RecordField& field) {
    const std::less<const char*> before;
    if (before(field.value.data(), message.begin()) || before(message.end(), field.value.data()))
      visit(field.value);
  });
}

std::string_view peer_address_of(const Record& record) {
  if (record.transport == Transport::kFile) return {};
  const std::string_view word = record.peer.substr(0, record.peer.find(' '));
  if (word.starts_with('[')) return word.substr(1, word.find_first_of("]%") - 1);
  const std::string_view address = word.substr(0, word.find(':'));
  return address.find_first_not_of("0123456789.") == std::string_view::npos ? address : std::string_view();
}

std::string_view sender_of(const Record& record) {
  return record.host.empty() ? peer_address_of(record) : record.text(record.host);
}

}  // namespace ratchetlog
