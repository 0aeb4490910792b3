#include "daemon/input/journal/entry.hpp"

#include <algorithm>
#include <charconv>

namespace ratchetlog::input {
namespace {

// The length-prefixed form suits any value, so it is used for all but printable ASCII.
bool suits_text_form(std::string_view value) {
  return std::ranges::all_of(value, [](char c) { return (c >= ' ' && c <= '~') || c == '\t'; });
}

}  // namespace

void JournalEntry::reset(std::size_t max_message) {
  max_message_ = max_message;
  full_length_ = 1;  // The empty line that ends an entry.
  text_.clear();
  fields_.clear();
}

void JournalEntry::add(std::string_view field, std::uint64_t cut_off) {
  const std::size_t equals = field.find('=');
  if (equals == std::string_view::npos) return;
  const std::string_view value = field.substr(equals + 1);
  const std::size_t start = text_.size();

  text_ += field.substr(0, equals);
  if (suits_text_form(value)) {
    text_ += '=';
  } else {
    text_ += '\n';
    for (unsigned shift = 0; shift < 64; shift += 8)
      text_ += static_cast<char>((value.size() + cut_off) >> shift);
  }
  const std::size_t value_offset = text_.size() - start;
  const std::string_view kept = value.substr(0, max_message_);
  text_ += kept;
  text_ += '\n';
  fields_.push_back({start, text_.size() - start, equals, value_offset, kept.size()});
  full_length_ += value_offset + value.size() + cut_off + 1;
}

// A program must not be able to push its identity out of the record with long or many fields. So the
// journal's own fields go first unless they are long, then the message, then the rest by size.
void JournalEntry::cut_to_size() {
  const auto rank = [&](const Field& field) {
    const std::string_view name = std::string_view(text_).substr(field.start, field.name_size);
    const bool is_short = field.size <= 512;
    const bool is_header = name == "PRIORITY" || name.starts_with("SYSLOG_");
    const bool is_message = name == "MESSAGE" && field.size <= max_message_ / 2;
    if (is_short && name.starts_with('_')) return std::size_t{0};
    return (is_short && is_header) || is_message ? 1 : name == "MESSAGE" ? max_message_ / 2 : field.size;
  };
  std::ranges::stable_sort(fields_, {}, rank);

  std::string sorted;
  for (Field& field : fields_) {
    const std::size_t start = sorted.size();
    if (start < max_message_) sorted.append(text_, field.start, field.size);
    field.start = start;
  }
  sorted.resize(std::min(sorted.size(), max_message_));
  text_ = std::move(sorted);
  std::erase_if(fields_, [&](const Field& field) { return field.start + field.value_offset > text_.size(); });
}

Slice JournalEntry::value_of(std::string_view name) const {
  for (const Field& field : fields_) {
    if (field.name_size != name.size() || text_.compare(field.start, field.name_size, name) != 0) continue;
    const std::size_t start = field.start + field.value_offset;
    return {static_cast<std::uint32_t>(start),
            static_cast<std::uint32_t>(std::min(field.value_size, text_.size() - start))};
  }
  return {};
}

Slice JournalEntry::name_in(std::string_view field, std::string_view fallback) const {
  const Slice value = value_of(field);
  const bool whole = value.start + value.length < text_.size();
  if (!value.empty() && value.length <= Record::kMaxName && whole) return value;
  return fallback.empty() ? Slice{} : name_in(fallback, "");
}

std::optional<std::int64_t> JournalEntry::number_in(std::string_view field) const {
  const Slice value = name_in(field, "");
  const char* first = text_.data() + value.start;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(first, first + value.length, number);
  if (error != std::errc() || end != first + value.length || number < 0) return std::nullopt;
  return number;
}

Record JournalEntry::record() {
  Record record{.transport = Transport::kJournal};
  if (full_length_ > std::min(max_message_, text_.size() + 1)) {
    cut_to_size();
    record.full_length = full_length_;
  } else {
    text_ += '\n';
  }
  record.raw = text_;
  record.host = name_in("_HOSTNAME", "");
  record.app = name_in("SYSLOG_IDENTIFIER", "_COMM");
  record.procid = name_in("_PID", "SYSLOG_PID");
  record.msgid = name_in("MESSAGE_ID", "");
  record.message = value_of("MESSAGE");
  record.event_time = number_in("_SOURCE_REALTIME_TIMESTAMP");
  if (!record.event_time) record.event_time = number_in("__REALTIME_TIMESTAMP");

  // Without a facility, journald's own forwarding says "user".
  const auto severity = number_in("PRIORITY");
  const std::int64_t facility = number_in("SYSLOG_FACILITY").value_or(1);
  if (severity && *severity < 8)
    record.priority = static_cast<std::uint8_t>(8 * (facility < 24 ? facility : 1) + *severity);
  return record;
}

}  // namespace ratchetlog::input
