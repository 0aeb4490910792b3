// OTLP in protobuf. The field numbers are those of opentelemetry/proto/logs/v1. Fields come in any order.
#include <fmt/core.h>

#include <cmath>
#include <protozero/pbf_reader.hpp>

#include "daemon/input/http/decoders.hpp"
#include "daemon/input/http/otlp_model.hpp"
#include "daemon/input/http/refusal.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::input {
namespace {

using Pbf = protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

constexpr std::uint32_t pbf_field(std::uint32_t number, Wire wire = Wire::length_delimited) {
  return protozero::tag_and_type(number, wire);
}

std::string_view take_pbf_bytes(Pbf& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

Pbf pbf_message(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

// The last field of that number, or empty.
std::string_view find_pbf_bytes(std::string_view bytes, std::uint32_t number) {
  std::string_view found;
  for (Pbf message = pbf_message(bytes); message.next(number, Wire::length_delimited);)
    found = take_pbf_bytes(message);
  return found;
}

template <typename Visit>
void for_each_pbf_field(std::string_view bytes, std::uint32_t number, const Visit& visit) {
  for (Pbf message = pbf_message(bytes); message.next(number, Wire::length_delimited);)
    visit(take_pbf_bytes(message));
}

// Leaves the reader at the one field that an AnyValue has. False if it has none.
bool seek_any_value(Pbf& value) {
  constexpr std::uint32_t kLastKind = 7;
  for (; value.next(); value.skip()) {
    if (value.tag() <= kLastKind) return true;
  }
  return false;
}

class OtlpProtobufDecoder {
 public:
  explicit OtlpProtobufDecoder(StagedRecords& records) : records_(records), stager_(records) {}

  void read_resource_logs(std::string_view bytes) {
    OtlpOrigin resource{.schema_url = find_pbf_bytes(bytes, 3)};
    for_each_pbf_field(bytes, 1, [&](std::string_view part) { read_origin(part, 1, resource); });
    stager_.set_resource(resource);
    for_each_pbf_field(bytes, 2, [&](std::string_view part) { read_scope_logs(part); });
  }

 private:
  void read_scope_logs(std::string_view bytes) {
    const std::string_view described = find_pbf_bytes(bytes, 1);
    OtlpOrigin scope{find_pbf_bytes(described, 1), find_pbf_bytes(described, 2), find_pbf_bytes(bytes, 3)};
    read_origin(described, 3, scope);
    stager_.set_scope(scope);
    for_each_pbf_field(bytes, 2, [&](std::string_view part) { read_record(pbf_message(part)); });
  }

  // In both kinds, the count of dropped attributes is the field after the attributes.
  void read_origin(std::string_view bytes, std::uint32_t attributes_field, OtlpOrigin& origin) {
    for_each_pbf_field(bytes, attributes_field,
                       [&](std::string_view pair) { read_attribute(pair, origin.attributes); });
    for (Pbf message = pbf_message(bytes); message.next(attributes_field + 1, Wire::varint);)
      origin.dropped_attributes = message.get_uint32();
  }

  void read_record(Pbf message) {
    record_.clear();
    OtlpRecord::Scalars& scalars = record_.scalars;
    while (message.next()) {
      switch (message.tag_and_type()) {
        case pbf_field(1, Wire::fixed64): scalars.time = message.get_fixed64(); break;
        case pbf_field(2, Wire::varint): scalars.severity_number = message.get_uint32(); break;
        case pbf_field(3): scalars.severity_text = take_pbf_bytes(message); break;
        case pbf_field(5): read_body(take_pbf_bytes(message)); break;
        case pbf_field(6): read_attribute(take_pbf_bytes(message), record_.attributes); break;
        case pbf_field(7, Wire::varint): scalars.dropped_attributes = message.get_uint32(); break;
        case pbf_field(8, Wire::fixed32): scalars.flags = message.get_fixed32(); break;
        case pbf_field(9): record_.trace_id = to_hex(bytes_of(take_pbf_bytes(message))); break;
        case pbf_field(10): record_.span_id = to_hex(bytes_of(take_pbf_bytes(message))); break;
        case pbf_field(11, Wire::fixed64): scalars.observed_time = message.get_fixed64(); break;
        case pbf_field(12): scalars.event_name = take_pbf_bytes(message); break;
        default: message.skip();
      }
    }
    stager_.add(record_);
  }

  void read_body(std::string_view bytes) {
    Pbf value = pbf_message(bytes);
    if (!seek_any_value(value)) return;
    if (value.tag_and_type() == pbf_field(1) || value.tag_and_type() == pbf_field(7)) {
      record_.scalars.body_type = value.tag() == 7 ? "bytes" : "";
      record_.body = take_pbf_bytes(value);
    } else {
      record_.scalars.body_type = "json";
      append_value(record_.body.erase(), bytes, 0);
    }
  }

  void read_attribute(std::string_view pair, OtlpAttributes& attributes) {
    append_value(value_.erase(), find_pbf_bytes(pair, 2), 0);
    attributes.add(find_pbf_bytes(pair, 1), value_);
    stager_.check_size(attributes);
  }

  // Escapes can make a text six times as long, so a long one is judged by the worst case first.
  void append_text(std::string& out, std::string_view text) const {
    if (text.size() > Record::kMaxRaw) records_.check_room_for(6 * text.size());
    append_json_string(out, text);
  }

  void append_value(std::string& out, std::string_view bytes, int depth) {
    check_otlp_depth(depth);
    Pbf value = pbf_message(bytes);
    switch (seek_any_value(value) ? value.tag_and_type() : 0) {
      case pbf_field(1): append_text(out, take_pbf_bytes(value)); break;
      case pbf_field(2, Wire::varint): out += value.get_uint64() != 0 ? "true" : "false"; break;
      case pbf_field(3, Wire::varint): out += std::to_string(value.get_int64()); break;
      case pbf_field(4, Wire::fixed64): {
        const double number = value.get_double();
        out += std::isfinite(number) ? fmt::format("{}", number) : fmt::format("\"{}\"", number);
        break;
      }
      case pbf_field(5):
        out += '[';
        for_each_pbf_field(take_pbf_bytes(value), 1, [&](std::string_view item) {
          append_value(out, item, depth + 1);
          out += ',';
        });
        close_json(out, ']');
        break;
      case pbf_field(6):
        out += '{';
        for_each_pbf_field(take_pbf_bytes(value), 1, [&](std::string_view pair) {
          append_text(out, find_pbf_bytes(pair, 1));
          append_value(out += ':', find_pbf_bytes(pair, 2), depth + 1);
          out += ',';
        });
        close_json(out, '}');
        break;
      case pbf_field(7): append_json_string(out, to_base64(bytes_of(take_pbf_bytes(value)))); break;
      default: out += "null";
    }
    records_.check_room_for(out.size());
  }

  StagedRecords& records_;
  OtlpStager stager_;
  OtlpRecord record_;
  std::string value_;
};

}  // namespace

void decode_otlp_protobuf(const DecodeJob& job) try {
  OtlpProtobufDecoder decoder(job.records);
  bool is_understood = job.request.body.empty();
  for_each_pbf_field(job.request.body, 1, [&](std::string_view part) {
    is_understood = true;
    decoder.read_resource_logs(part);
  });
  if (!is_understood) throw HttpRefusal(400, "the body is not an ExportLogsServiceRequest of OTLP");
} catch (const protozero::exception& error) {
  throw HttpRefusal(400, fmt::format("the body is not valid protobuf ({})", error.what()));
}

}  // namespace ratchetlog::input
