// The two formats that are a JSON object on each line: our own, and Splunk's HTTP Event Collector.
#include <fmt/core.h>

#include <utility>

#include "daemon/output/forward/format/contents.hpp"
#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/output/forward/format/text.hpp"
#include "schema/base/decimal.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::forward {
namespace {

// Appends an object's members. What is absent or empty is left out.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::string& out) : out_(out) { out_ += '{'; }

  // The caller appends the value. The name needs no escapes.
  std::string& member(std::string_view name) {
    return out_.append(std::exchange(separator_, ",")).append("\"").append(name).append("\":");
  }

  void text(std::string_view name, std::string_view value) {
    if (!value.empty()) append_json_string(member(name), value);
  }

  void number(std::string_view name, std::uint64_t value) { append_decimal(member(name), "", value); }

  void instant(std::string_view name, InstantWriter& writer, Micros value) {
    writer.append(member(name) += '"', value);
    out_ += '"';
  }

  // A name with several values gets an array.
  void fields(const std::string& prefix, const Contents& contents) {
    for (const auto& [name, values] : contents.fields) {
      append_json_string(out_ += std::exchange(separator_, ","), prefix + name);
      out_ += values.size() > 1 ? ":[" : ":";
      for (const std::string& value : values)
        append_json_string(&value == values.data() ? out_ : out_ += ',', value);
      if (values.size() > 1) out_ += ']';
    }
  }

  void close() { out_ += '}'; }

 private:
  std::string& out_;
  const char* separator_ = "";
};

class JsonFormat final : public EventFormat {
 public:
  JsonFormat(std::size_t max_size, std::string log_name)
      : max_size_(max_size), log_name_(std::move(log_name)) {}

  void append(std::string& out, std::int64_t seq, const Record& record) override {
    const Contents contents(record, max_size_);
    ObjectWriter event(out);
    event.text("log", log_name_);
    event.number("seq", static_cast<std::uint64_t>(seq));
    event.instant("received_at", received_at_, record.received_at);
    event.text("transport", name_of(record.transport));
    event.text("peer", record.peer);
    if (record.priority) {
      event.number("facility", *record.priority / 8U);
      event.number("severity", *record.priority % 8U);
    }
    event.text("host", origin_of(record, log_name_));
    event.text("app", record.text(record.app));
    event.text("procid", record.text(record.procid));
    event.text("msgid", record.text(record.msgid));
    if (record.event_time) event.instant("event_time", event_time_, *record.event_time);
    append_json_string(event.member("message"), contents.message);
    if (!contents.fields.empty()) {
      ObjectWriter fields(event.member("fields"));
      fields.fields("", contents);
      fields.close();
    }
    if (record.full_length != 0) event.number("full_length", record.full_length);
    if (contents.is_cut) event.member("cut") += "true";
    event.close();
    out += '\n';
  }

 private:
  const std::size_t max_size_;
  const std::string log_name_;
  InstantWriter received_at_;
  InstantWriter event_time_;
};

class HecFormat final : public EventFormat {
 public:
  HecFormat(const Settings& settings, std::string log_name)
      : max_size_(settings.max_size),
        index_(settings.index),
        sourcetype_(settings.sourcetype),
        log_name_(std::move(log_name)) {}

  void append(std::string& out, std::int64_t seq, const Record& record) override {
    const Contents contents(record, max_size_);
    ObjectWriter event(out);
    // Splunk has no times before 1970.
    const Micros time = record.event_time.value_or(-1) >= 0 ? *record.event_time : record.received_at;
    if (time >= 0) event.member("time") += fmt::format("{}.{:06}", time / kSecond, time % kSecond);
    event.text("host", origin_of(record, log_name_));
    event.text("source", record.text(record.app));
    event.text("sourcetype", sourcetype_);
    event.text("index", index_);
    // It also refuses an empty event.
    event.text("event", contents.message.empty() ? "-" : contents.message);

    // Indexed fields are strings.
    ObjectWriter fields(event.member("fields"));
    fields.text("ratchetlog.log", log_name_);
    fields.text("ratchetlog.seq", std::to_string(seq));
    fields.instant("ratchetlog.received_at", received_at_, record.received_at);
    fields.text("ratchetlog.transport", name_of(record.transport));
    fields.text("ratchetlog.peer", record.peer);
    if (record.full_length != 0) fields.text("ratchetlog.full_length", std::to_string(record.full_length));
    if (contents.is_cut) fields.text("ratchetlog.cut", "true");
    fields.text("severity", severity_name(record));
    if (record.priority) fields.text("syslog.facility", std::to_string(*record.priority / 8));
    fields.text("syslog.procid", record.text(record.procid));
    fields.text("syslog.msgid", record.text(record.msgid));
    fields.fields("fields.", contents);
    fields.close();
    event.close();
    out += '\n';
  }

 private:
  const std::size_t max_size_;
  const std::string index_;
  const std::string sourcetype_;
  const std::string log_name_;
  InstantWriter received_at_;
};

}  // namespace

std::unique_ptr<EventFormat> make_json_format(const Settings& settings, const std::string& log_name) {
  return std::make_unique<JsonFormat>(settings.max_size, log_name);
}

std::unique_ptr<EventFormat> make_hec_format(const Settings& settings, const std::string& log_name) {
  return std::make_unique<HecFormat>(settings, log_name);
}

}  // namespace ratchetlog::forward
