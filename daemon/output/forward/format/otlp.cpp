// OTLP's protobuf. Each event is a ResourceLogs of its own, so any run of them is an
// ExportLogsServiceRequest, in the log's order.
#include <array>
#include <limits>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "daemon/output/forward/format/contents.hpp"
#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/output/forward/format/text.hpp"

namespace ratchetlog::forward {
namespace {

using protozero::pbf_tag_type;
using protozero::pbf_writer;

// Field numbers, each named after its message and its field.
constexpr pbf_tag_type kRequestResourceLogs = 1;
constexpr pbf_tag_type kResourceLogsResource = 1;
constexpr pbf_tag_type kResourceLogsScopeLogs = 2;
constexpr pbf_tag_type kResourceAttributes = 1;
constexpr pbf_tag_type kScopeLogsRecords = 2;
constexpr pbf_tag_type kRecordTime = 1;
constexpr pbf_tag_type kRecordSeverityNumber = 2;
constexpr pbf_tag_type kRecordSeverityText = 3;
constexpr pbf_tag_type kRecordBody = 5;
constexpr pbf_tag_type kRecordAttributes = 6;
constexpr pbf_tag_type kRecordObservedTime = 11;
constexpr pbf_tag_type kAttributeKey = 1;
constexpr pbf_tag_type kAttributeValue = 2;
constexpr pbf_tag_type kValueString = 1;
constexpr pbf_tag_type kValueBool = 2;
constexpr pbf_tag_type kValueInteger = 3;
constexpr pbf_tag_type kValueArray = 5;
constexpr pbf_tag_type kArrayValues = 1;

// By syslog's severity: FATAL, ERROR3, ERROR2, ERROR, WARN, INFO2, INFO and DEBUG.
constexpr std::array kOtlpSeverities{21, 19, 18, 17, 13, 10, 9, 5};

// A time that does not fit is left out, which means unknown.
void add_nanoseconds(pbf_writer& record, pbf_tag_type field, Micros time) {
  if (time > 0 && time <= std::numeric_limits<std::int64_t>::max() / 1000)
    record.add_fixed64(field, static_cast<std::uint64_t>(time) * 1000);
}

class OtlpFormat final : public EventFormat {
 public:
  OtlpFormat(std::size_t max_size, std::string log_name)
      : max_size_(max_size), log_name_(std::move(log_name)) {}

  void append(std::string& out, std::int64_t seq, const Record& record) override {
    pbf_writer request(out);
    pbf_writer resource_logs(request, kRequestResourceLogs);
    {
      pbf_writer resource(resource_logs, kResourceLogsResource);
      add_text(resource, kResourceAttributes, "host.name", origin_of(record, log_name_));
      add_text(resource, kResourceAttributes, "service.name", record.text(record.app));
    }
    pbf_writer scope_logs(resource_logs, kResourceLogsScopeLogs);
    pbf_writer event(scope_logs, kScopeLogsRecords);
    add_nanoseconds(event, kRecordTime, record.event_time.value_or(record.received_at));
    add_nanoseconds(event, kRecordObservedTime, record.received_at);
    if (record.priority) {
      event.add_enum(kRecordSeverityNumber, kOtlpSeverities.at(*record.priority % 8U));
      add_string(event, kRecordSeverityText, severity_name(record));
    }
    const Contents contents(record, max_size_);
    {
      pbf_writer body(event, kRecordBody);
      add_string(body, kValueString, contents.message);
    }
    add_own_attributes(event, seq, record);
    if (contents.is_cut)
      add_attribute(event, kRecordAttributes, "ratchetlog.cut",
                    [](pbf_writer& to) { to.add_bool(kValueBool, true); });
    add_fields(event, contents);
  }

 private:
  void add_string(pbf_writer& message, pbf_tag_type field, std::string_view text) {
    const std::string_view valid = as_valid_utf8(text, spare_);
    message.add_string(field, valid.empty() ? "" : valid.data(), valid.size());
  }

  template <typename AddValue>
  static void add_attribute(pbf_writer& parent, pbf_tag_type field, std::string_view key,
                            AddValue add_value) {
    pbf_writer attribute(parent, field);
    attribute.add_string(kAttributeKey, key.data(), key.size());
    pbf_writer value(attribute, kAttributeValue);
    add_value(value);
  }

  void add_text(pbf_writer& parent, pbf_tag_type field, std::string_view key, std::string_view text) {
    if (!text.empty())
      add_attribute(parent, field, key, [&](pbf_writer& to) { add_string(to, kValueString, text); });
  }

  static void add_integer(pbf_writer& event, std::string_view key, std::int64_t number) {
    add_attribute(event, kRecordAttributes, key,
                  [&](pbf_writer& to) { to.add_int64(kValueInteger, number); });
  }

  void add_own_attributes(pbf_writer& event, std::int64_t seq, const Record& record) {
    add_text(event, kRecordAttributes, "ratchetlog.log", log_name_);
    add_integer(event, "ratchetlog.seq", seq);
    add_text(event, kRecordAttributes, "ratchetlog.transport", name_of(record.transport));
    add_text(event, kRecordAttributes, "ratchetlog.peer", record.peer);
    if (record.full_length != 0)
      add_integer(event, "ratchetlog.full_length", static_cast<std::int64_t>(record.full_length));
    if (record.priority) add_integer(event, "syslog.facility", *record.priority / 8);
    add_text(event, kRecordAttributes, "syslog.procid", record.text(record.procid));
    add_text(event, kRecordAttributes, "syslog.msgid", record.text(record.msgid));
  }

  void add_fields(pbf_writer& event, const Contents& contents) {
    for (const auto& field : contents.fields) {
      const std::vector<std::string>& values = field.second;
      add_attribute(event, kRecordAttributes, "fields." + field.first, [&](pbf_writer& to) {
        if (values.size() == 1) return to.add_string(kValueString, values.front());
        pbf_writer array(to, kValueArray);
        for (const std::string& value : values)
          pbf_writer(array, kArrayValues).add_string(kValueString, value);
      });
    }
  }

  const std::size_t max_size_;
  const std::string log_name_;
  std::string spare_;
};

}  // namespace

std::unique_ptr<EventFormat> make_otlp_format(const Settings& settings, const std::string& log_name) {
  return std::make_unique<OtlpFormat>(settings.max_size, log_name);
}

}  // namespace ratchetlog::forward
