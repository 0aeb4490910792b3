#include "daemon/input/http/staged_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "daemon/input/http/refusal.hpp"
#include "daemon/parse/words.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::size_t kRecordsInPart = 1024;

// Any place that has these bytes will do.
Slice place_of_name(std::string_view raw, std::string_view name) {
  if (name.empty() || name.size() > Record::kMaxName) return {};
  const auto* found = static_cast<const char*>(memmem(raw.data(), raw.size(), name.data(), name.size()));
  if (found == nullptr) return {};
  return {static_cast<std::uint32_t>(found - raw.data()), static_cast<std::uint32_t>(name.size())};
}

void close_members(std::string& object) {
  if (object.back() == ',') object.pop_back();
  object += '}';
}

}  // namespace

void StructuredEvent::clear() {
  for (std::string* text : {&properties, &attributes, &message, &host, &app, &procid, &msgid}) text->clear();
  severity.reset();
  time.reset();
}

std::string_view unquoted_name(std::string_view json) {
  if (json.starts_with('"'))
    return json.find('\\') == std::string_view::npos ? json.substr(1, json.size() - 2) : "";
  return !json.empty() && json.front() >= '0' && json.front() <= '9' ? json : "";
}

void StagedRecords::check_room_for(std::size_t text) const {
  if (text_ + text > max_text_)
    throw HttpRefusal(413, fmt::format("the request's records add up to more than {} bytes", max_text_));
}

void StagedRecords::add(const Record& record) {
  if (count_ == kMostRecords)
    throw HttpRefusal(413, fmt::format("the request has more than {} records", kMostRecords));
  // What was cut off counts too, since it took work to put together.
  const std::size_t text = std::max<std::size_t>(record.raw.size(), record.full_length) + record.sd.size();
  check_room_for(text);
  text_ += text;
  if (count_++ % kRecordsInPart == 0) parts_.emplace_back();
  parts_.back().records.push_back(parts_.back().arena.keep(record));
}

void StagedRecords::add(const StructuredEvent& event) {
  Record record = blank_;
  raw_.assign("{").append(event.properties, 0, max_message_).append(event.attributes, 0, max_message_);
  close_members(raw_);
  raw_ += ' ';
  // The closing brace takes the place of the last comma, if there is one.
  const std::size_t members = std::max<std::size_t>(event.properties.size() + event.attributes.size(), 1);
  const std::size_t full_length = 1 + members + 1 + event.message.size();
  // Neither part can push the other out of the record.
  const std::size_t room = max_message_ - std::min(event.message.size(), max_message_ / 2);
  if (raw_.size() > room) {
    raw_.resize(room);
  } else if (!event.attributes.empty()) {
    close_members(structured_data_.assign("{").append(event.attributes));
    record.sd = structured_data_;
  }
  const std::string_view message = std::string_view(event.message).substr(0, max_message_ - raw_.size());
  if (!message.empty())
    record.message = {static_cast<std::uint32_t>(raw_.size()), static_cast<std::uint32_t>(message.size())};
  record.raw = raw_.append(message);
  if (full_length > raw_.size()) record.full_length = full_length;

  record.host = place_of_name(raw_, event.host);
  record.app = place_of_name(raw_, event.app);
  record.procid = place_of_name(raw_, event.procid);
  record.msgid = place_of_name(raw_, event.msgid);
  record.event_time = event.time;
  if (event.severity) record.priority = user_priority(*event.severity);
  add(record);
}

void StagedRecords::deliver_to(RecordSink& sink) {
  for (; !parts_.empty(); parts_.pop_front()) {
    for (const Record& record : parts_.front().records) sink.deliver(record);
  }
}

}  // namespace ratchetlog::input
