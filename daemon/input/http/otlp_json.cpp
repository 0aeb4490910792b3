// OTLP in JSON. Members come in any order, under either of the names that protobuf's mapping allows.
#include <fmt/core.h>

#include <array>
#include <charconv>

#include "daemon/input/http/decoders.hpp"
#include "daemon/input/http/json.hpp"
#include "daemon/input/http/otlp_model.hpp"
#include "daemon/input/http/refusal.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::input {
namespace {

// A member's name as it stands in the body. Comparing it uses none of the parser's room for unescaped text,
// which would not last for two passes over an object.
class OtlpName {
 public:
  explicit OtlpName(const ondemand::field& member) : text_(member.key().raw()) {}

  // `wanted` is in lowerCamelCase, and matches its snake_case too.
  bool operator==(std::string_view wanted) const {
    const char* at = text_;
    for (const char c : wanted) {
      const bool is_snake = c <= 'Z' && at[0] == '_' && at[1] == c - 'A' + 'a';
      if (!is_snake && *at != c) return false;
      at += is_snake ? 2 : 1;
    }
    return *at == '"';
  }

 private:
  const char* text_;  // Ends at a quote.
};

// Passes over those that are null.
template <typename Visit>
void for_each_otlp_member(ondemand::object& object, const Visit& visit) {
  for (ondemand::field member : object) {
    if (!has_json_type(member.value(), ondemand::json_type::null)) visit(OtlpName(member), member.value());
  }
}

template <typename Visit>
void for_each_otlp_member(ondemand::value value, const Visit& visit) {
  ondemand::object object = value.get_object();
  for_each_otlp_member(object, visit);
}

template <typename Visit>
void for_each_otlp_item(ondemand::value array, const Visit& visit) {
  for (auto item : array.get_array()) visit(item.value());
}

template <typename Number>
std::optional<Number> whole_otlp_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// JavaScript writes large numbers with an exponent.
std::uint64_t read_otlp_count(ondemand::value value) {
  const std::string_view text = json_scalar_text(value);
  if (const auto count = whole_otlp_number<std::uint64_t>(text)) return *count;
  const double number = whole_otlp_number<double>(text).value_or(-1);
  if (!(number >= 0 && number < 1.8e19)) throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
  return static_cast<std::uint64_t>(number);
}

// A number, or a name such as SEVERITY_NUMBER_WARN2.
std::uint64_t read_otlp_severity(ondemand::value value) {
  constexpr std::string_view kPrefix = "SEVERITY_NUMBER_";
  constexpr std::array<std::string_view, 6> kLevels{"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
  std::string_view text = json_scalar_text(value);
  if (!text.starts_with(kPrefix)) return whole_otlp_number<std::uint64_t>(text).value_or(0);
  text.remove_prefix(kPrefix.size());
  for (std::size_t level = 0; level < kLevels.size(); ++level) {
    if (text.starts_with(kLevels[level]))
      return 4 * level + whole_otlp_number<std::uint8_t>(text.substr(kLevels[level].size())).value_or(1);
  }
  return 0;
}

void append_otlp_any(std::string& out, ondemand::value any, int depth);

// Appends the value of a KeyValue, and returns its key.
std::string_view append_otlp_pair_value(std::string& out, ondemand::value pair, int depth) {
  std::string_view key;
  const std::size_t start = out.size();
  for_each_otlp_member(pair, [&](OtlpName name, ondemand::value value) {
    if (name == "key") key = value.get_string();
    if (name == "value" && out.size() == start) append_otlp_any(out, value, depth);
  });
  if (out.size() == start) out += "null";
  return key;
}

// Appends nothing for a kind that it does not know.
void append_otlp_kind(std::string& out, OtlpName kind, ondemand::value value, int depth) {
  if (kind == "stringValue" || kind == "bytesValue" || kind == "boolValue" || kind == "doubleValue") {
    append_json_value(out, value);
  } else if (kind == "intValue") {
    const std::string_view text = json_scalar_text(value);
    if (const auto number = whole_otlp_number<std::int64_t>(text)) {
      out += std::to_string(*number);
    } else {
      append_json_string(out, text);
    }
  } else if (const bool is_map = kind == "kvlistValue"; is_map || kind == "arrayValue") {
    out += is_map ? '{' : '[';
    for_each_otlp_member(value, [&](OtlpName name, ondemand::value values) {
      if (name != "values") return;
      for_each_otlp_item(values, [&](ondemand::value item) {
        if (is_map) {
          std::string json;
          append_json_string(out, append_otlp_pair_value(json, item, depth + 1));
          out.append(":").append(json);
        } else {
          append_otlp_any(out, item, depth + 1);
        }
        out += ',';
      });
    });
    close_json(out, is_map ? '}' : ']');
  }
}

void append_otlp_any(std::string& out, ondemand::value any, int depth) {
  check_otlp_depth(depth);
  const std::size_t start = out.size();
  for_each_otlp_member(any, [&](OtlpName kind, ondemand::value value) {
    if (out.size() == start) append_otlp_kind(out, kind, value, depth);
  });
  if (out.size() == start) out += "null";
}

class OtlpJsonDecoder {
 public:
  explicit OtlpJsonDecoder(StagedRecords& records) : stager_(records) {}

  void read_resource_logs(ondemand::object logs) {
    const OtlpOrigin resource = read_origin(logs, "resource");
    stager_.set_resource(resource);
    for_each_otlp_member(logs, [&](OtlpName name, ondemand::value list) {
      if (name == "scopeLogs" || name == "instrumentationLibraryLogs")
        for_each_otlp_item(list, [&](ondemand::value item) { read_scope_logs(item.get_object()); });
    });
  }

 private:
  void read_scope_logs(ondemand::object logs) {
    stager_.set_scope(read_origin(logs, "scope"));
    for_each_otlp_member(logs, [&](OtlpName name, ondemand::value list) {
      if (name == "logRecords") for_each_otlp_item(list, [&](ondemand::value item) { read_record(item); });
    });
  }

  // It may come after the records that it describes, so `logs` is gone through for it and then rewound.
  OtlpOrigin read_origin(ondemand::object& logs, std::string_view kind) {
    OtlpOrigin origin;
    for_each_otlp_member(logs, [&](OtlpName outer_name, ondemand::value outer) {
      if (outer_name == "schemaUrl") origin.schema_url = outer.get_string();
      if (outer_name != kind) return;
      for_each_otlp_member(outer, [&](OtlpName name, ondemand::value value) {
        if (name == "name") origin.name = value.get_string();
        if (name == "version") origin.version = value.get_string();
        if (name == "attributes") read_attributes(value, origin.attributes);
        if (name == "droppedAttributesCount") origin.dropped_attributes = read_otlp_count(value);
      });
    });
    static_cast<void>(logs.reset().value());
    return origin;
  }

  void read_attributes(ondemand::value list, OtlpAttributes& attributes) {
    for_each_otlp_item(list, [&](ondemand::value pair) {
      const std::string_view key = append_otlp_pair_value(value_.erase(), pair, 0);
      attributes.add(key, value_);
      stager_.check_size(attributes);
    });
  }

  void read_record(ondemand::value record) {
    record_.clear();
    OtlpRecord::Scalars& scalars = record_.scalars;
    for_each_otlp_member(record, [&](OtlpName name, ondemand::value value) {
      if (name == "timeUnixNano") scalars.time = read_otlp_count(value);
      if (name == "observedTimeUnixNano") scalars.observed_time = read_otlp_count(value);
      if (name == "severityNumber") scalars.severity_number = read_otlp_severity(value);
      if (name == "severityText") scalars.severity_text = value.get_string();
      if (name == "body") read_body(value);
      if (name == "attributes") read_attributes(value, record_.attributes);
      if (name == "droppedAttributesCount") scalars.dropped_attributes = read_otlp_count(value);
      if (name == "flags") scalars.flags = read_otlp_count(value);
      if (name == "traceId") record_.trace_id = value.get_string().value();
      if (name == "spanId") record_.span_id = value.get_string().value();
      if (name == "eventName") scalars.event_name = value.get_string();
    });
    stager_.add(record_);
  }

  void read_body(ondemand::value body) {
    for_each_otlp_member(body, [&](OtlpName kind, ondemand::value value) {
      if (!record_.body.empty()) return;
      if (kind == "stringValue") {
        record_.body = value.get_string().value();
      } else if (kind == "bytesValue") {
        const std::string_view text = value.get_string();
        const std::optional<Buffer> bytes = from_base64(text);
        record_.body = bytes ? text_of(*bytes) : text;
        record_.scalars.body_type = bytes ? "bytes" : "";
      } else {
        append_otlp_kind(record_.body, kind, value, 0);
        record_.scalars.body_type = record_.body.empty() ? "" : "json";
      }
    });
  }

  OtlpStager stager_;
  OtlpRecord record_;
  std::string value_;
};

}  // namespace

void decode_otlp_json(const DecodeJob& job) try {
  OtlpJsonDecoder decoder(job.records);
  // The Collector's files have a request on each line.
  for (JsonBody body(job.request.body); !body.at_end();) {
    bool has_logs = false;
    bool has_other = false;
    ondemand::object request = body.next_object();
    for_each_otlp_member(request, [&](OtlpName name, ondemand::value list) {
      (name == "resourceLogs" ? has_logs : has_other) = true;
      if (name == "resourceLogs")
        for_each_otlp_item(list,
                           [&](ondemand::value item) { decoder.read_resource_logs(item.get_object()); });
    });
    if (has_other && !has_logs)
      throw HttpRefusal(400, "the body has no \"resourceLogs\"; other JSON goes to /v1/lines");
  }
} catch (const simdjson::simdjson_error& error) {
  throw HttpRefusal(400, fmt::format("the body is not OTLP in JSON, at record {}: {}", job.records.size() + 1,
                                     error.what()));
}

}  // namespace ratchetlog::input
