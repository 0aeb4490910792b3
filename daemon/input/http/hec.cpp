// Splunk's HTTP Event Collector: JSON envelopes one after another, or raw lines with their origin in the
// query.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "daemon/input/http/decoders.hpp"
#include "daemon/input/http/json.hpp"
#include "daemon/input/http/refusal.hpp"
#include "daemon/parse/words.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::input {
namespace {

constexpr int kHecNoData = 5;
constexpr int kHecEventRequired = 12;

// Where an event comes from. The query gives what an envelope leaves out.
constexpr std::array<std::string_view, 4> kHecOriginNames{"host", "source", "sourcetype", "index"};
using HecOrigin = std::array<std::string_view, kHecOriginNames.size()>;

HecOrigin origin_in_query(const ServerRequest& request) {
  HecOrigin origin;
  for (std::size_t index = 0; index < origin.size(); ++index) {
    const auto found = request.query.find(kHecOriginNames[index]);
    if (found != request.query.end()) origin[index] = found->second;
  }
  return origin;
}

// It goes first, so that it is the last to be cut off.
void add_hec_origin(StructuredEvent& event, const HecOrigin& origin, std::string& scratch) {
  if (origin == HecOrigin{}) return;
  scratch = "\"hec\":{";
  for (std::size_t index = 0; index < origin.size(); ++index) {
    if (origin[index].empty()) continue;
    append_json_string(scratch.append("\"").append(kHecOriginNames[index]).append("\":"), origin[index]);
    scratch += ',';
  }
  scratch.back() = '}';
  event.attributes.insert(0, scratch += ',');
  const auto& [host, source, source_type, index] = origin;
  if (!host.empty()) event.host = host;
  if (event.app.empty()) event.app = source.empty() ? source_type : source;
}

// Splunk asks for seconds. Senders also give milliseconds and finer, which are told by their size.
std::optional<Micros> read_hec_time(std::string_view text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || !(seconds > 0 && seconds < 1e19))
    return std::nullopt;
  while (seconds >= 1e10) seconds /= 1000;
  return std::llround(seconds * 1e6);
}

void read_hec_fields(ondemand::object fields, StructuredEvent& event) {
  std::string& out = event.attributes;
  out += "\"fields\":{";
  for (ondemand::field field : fields) {
    const std::string_view name = field.unescaped_key();
    append_json_string(out, name);
    const std::size_t start = (out += ':').size();
    append_json_value(out, field.value());
    const std::string_view text = unquoted_name(std::string_view(out).substr(start));
    if (name == "service.name" || (name == "app" && event.app.empty())) event.app = text;
    if (name == "process.pid") event.procid = text;
    if (!event.severity && (name == "severity" || name == "level" || name == "otel.log.severity.text"))
      event.severity = severity_named(text);
    out += ',';
  }
  if (out.back() == ',') out.pop_back();
  out += "},";
}

// What the envelope does not say, the message may.
void stage_hec_event(const DecodeJob& job, StructuredEvent& event) {
  if (!event.severity || !event.time || event.host.empty() || event.app.empty()) {
    Record line = job.records.blank();
    line.raw = std::string_view(event.message).substr(0, job.records.max_message());
    job.policy.parse_within(line, line.raw);
    if (!event.severity && line.priority) event.severity = static_cast<std::uint8_t>(*line.priority % 8);
    if (!event.time) event.time = line.event_time;
    if (event.host.empty()) event.host = line.text(line.host);
    if (event.app.empty()) {
      event.app = line.text(line.app);
      event.procid = line.text(line.procid);
    }
  }
  job.records.add(event);
}

// False if it has neither an event nor fields, which is all that a metric has.
bool read_hec_envelope(ondemand::object envelope, StructuredEvent& event, HecOrigin& origin) {
  using Type = ondemand::json_type;
  bool has_event = false;
  for (ondemand::field member : envelope) {
    const std::string_view name = member.unescaped_key();
    ondemand::value value = member.value();
    const auto* origin_name = std::ranges::find(kHecOriginNames, name);
    if (has_json_type(value, Type::null)) continue;
    if (name == "event" && !std::exchange(has_event, true)) {
      if (has_json_type(value, Type::string)) {
        event.message = value.get_string().value();
      } else {
        event.properties += R"("event_type":"json",)";
        append_json_value(event.message, value);
      }
    } else if (name == "fields" && event.attributes.empty() && has_json_type(value, Type::object)) {
      read_hec_fields(value.get_object(), event);
    } else if (origin_name != kHecOriginNames.end() && has_json_type(value, Type::string)) {
      origin[static_cast<std::size_t>(origin_name - kHecOriginNames.begin())] = value.get_string();
    } else {
      append_json_string(event.properties, name);
      const std::size_t start = (event.properties += ':').size();
      append_json_value(event.properties, value);
      if (name == "time")
        event.time = read_hec_time(unquoted_name(std::string_view(event.properties).substr(start)));
      event.properties += ',';
    }
  }
  return has_event || !event.attributes.empty();
}

}  // namespace

void decode_hec_events(const DecodeJob& job) try {
  JsonBody body(job.request.body);
  if (body.at_end()) throw HttpRefusal(400, "the body has no event", kHecNoData);
  const HecOrigin usual_origin = origin_in_query(job.request);
  std::string scratch;
  for (StructuredEvent event; !body.at_end(); event.clear()) {
    HecOrigin origin = usual_origin;
    if (!read_hec_envelope(body.next_object(), event, origin)) {
      throw HttpRefusal(400, fmt::format("object {} has no \"event\"", job.records.size() + 1),
                        kHecEventRequired);
    }
    add_hec_origin(event, origin, scratch);
    stage_hec_event(job, event);
  }
} catch (const simdjson::simdjson_error& error) {
  throw HttpRefusal(400,
                    fmt::format("object {} is not valid JSON: {}", job.records.size() + 1, error.what()));
}

void decode_hec_raw(const DecodeJob& job) {
  if (job.request.body.empty()) throw HttpRefusal(400, "the body has no event", kHecNoData);
  const HecOrigin origin = origin_in_query(job.request);
  if (origin == HecOrigin{}) return decode_lines(job);
  StructuredEvent event;
  std::string scratch;
  const Framer::OnFrame on_line = [&](const Frame& line) {
    event.clear();
    event.message = line.bytes;
    add_hec_origin(event, origin, scratch);
    stage_hec_event(job, event);
  };
  Framer framer(job.request.body.size(), Framer::Rules::kLines);
  framer.feed(job.request.body, on_line);
  framer.finish(on_line);
}

}  // namespace ratchetlog::input
