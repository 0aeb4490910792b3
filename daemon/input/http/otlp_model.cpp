#include "daemon/input/http/otlp_model.hpp"

#include <fmt/core.h>

#include <utility>

#include "daemon/input/http/refusal.hpp"
#include "daemon/parse/words.hpp"
#include "schema/base/decimal.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::input {
namespace {

// The better name for a role comes first. Those without a dot come from the Collector's syslog receiver.
constexpr auto kOtlpNames = std::to_array<std::pair<OtlpAttributes::Role, std::string_view>>({
    {OtlpAttributes::kHost, "host.name"},
    {OtlpAttributes::kHost, "k8s.node.name"},
    {OtlpAttributes::kHost, "hostname"},
    {OtlpAttributes::kApp, "service.name"},
    {OtlpAttributes::kApp, "k8s.container.name"},
    {OtlpAttributes::kApp, "process.executable.name"},
    {OtlpAttributes::kApp, "appname"},
    {OtlpAttributes::kProcid, "process.pid"},
    {OtlpAttributes::kProcid, "proc_id"},
});

// The inverse of OpenTelemetry's mapping from syslog. Its numbers run from 1, TRACE, to 24, FATAL4.
std::optional<std::uint8_t> severity_of_otlp_number(std::uint64_t number) {
  constexpr std::array<std::uint8_t, 24> kSeverities{7, 7, 7, 7, 7, 7, 7, 7, 6, 5, 5, 5,
                                                     4, 4, 4, 4, 3, 2, 1, 1, 0, 0, 0, 0};
  if (number == 0 || number > kSeverities.size()) return std::nullopt;
  return kSeverities[number - 1];
}

// These three append a member and a comma, unless the value is absent.
void append_text_member(std::string& out, std::string_view name, std::string_view text) {
  if (text.empty()) return;
  append_json_string(out.append("\"").append(name).append("\":"), text);
  out += ',';
}

void append_number_member(std::string& out, std::string_view name, std::uint64_t number) {
  if (number == 0) return;
  append_decimal(out.append("\"").append(name), "\":", number);
  out += ',';
}

void append_object_member(std::string& out, std::string_view name, std::string_view members) {
  if (members.empty()) return;
  close_json(out.append("\"").append(name).append("\":{").append(members), '}');
  out += ',';
}

}  // namespace

void check_otlp_depth(int depth) {
  if (depth > kDeepestOtlpValue)
    throw HttpRefusal(400, fmt::format("a value is nested more than {} deep", kDeepestOtlpValue));
}

void close_json(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

void OtlpAttributes::add(std::string_view key, std::string_view value) {
  append_json_string(members_, key);
  members_ += ':';
  for (std::size_t rank = 0; rank < kOtlpNames.size(); ++rank) {
    if (kOtlpNames[rank].second != key) continue;
    Pick& pick = picks_[kOtlpNames[rank].first];
    if (rank < pick.rank) pick = {rank, members_.size(), value.size()};
  }
  members_.append(value) += ',';
}

void OtlpAttributes::clear() {
  members_.clear();
  picks_ = {};
}

std::string_view OtlpAttributes::name_for(Role role) const {
  return unquoted_name(std::string_view(members_).substr(picks_[role].start, picks_[role].size));
}

void OtlpRecord::clear() {
  scalars = {};
  trace_id.clear();
  span_id.clear();
  body.clear();
  attributes.clear();
}

void OtlpStager::write(std::string_view kind, const OtlpOrigin& origin, Written& out) {
  // Each costs time, even if it has no records.
  if (++origins_ > 2 * StagedRecords::kMostRecords)
    throw HttpRefusal(413, "the request has too many resources and scopes");
  out.properties.clear();
  out.attributes.clear();
  const std::string prefix = std::string(kind) + '_';
  append_text_member(out.properties, prefix + "name", origin.name);
  append_text_member(out.properties, prefix + "version", origin.version);
  append_text_member(out.properties, prefix + "schema_url", origin.schema_url);
  append_number_member(out.properties, prefix + "dropped_attributes_count", origin.dropped_attributes);
  append_object_member(out.attributes, kind, origin.attributes.members());
}

void OtlpStager::set_resource(const OtlpOrigin& resource) {
  resource_attributes_ = &resource.attributes;
  write("resource", resource, resource_);
}

void OtlpStager::set_scope(const OtlpOrigin& scope) { write("scope", scope, scope_); }

// They are copied several times on their way to a record.
void OtlpStager::check_size(const OtlpAttributes& attributes) const {
  records_.check_room_for(4 * attributes.members().size());
}

void OtlpStager::add(OtlpRecord& record) {
  const OtlpRecord::Scalars& scalars = record.scalars;
  event_.clear();
  std::string& properties = event_.properties;
  append_number_member(properties, "time_unix_nano", scalars.time);
  append_number_member(properties, "observed_time_unix_nano", scalars.observed_time);
  append_number_member(properties, "severity_number", scalars.severity_number);
  append_text_member(properties, "severity_text", scalars.severity_text);
  append_text_member(properties, "event_name", scalars.event_name);
  append_text_member(properties, "body_type", scalars.body_type);
  append_number_member(properties, "flags", scalars.flags);
  append_number_member(properties, "dropped_attributes_count", scalars.dropped_attributes);
  properties.append(resource_.properties).append(scope_.properties);

  std::string& attributes = event_.attributes;
  attributes.append(resource_.attributes).append(scope_.attributes);
  if (!record.trace_id.empty() || !record.span_id.empty()) {
    append_text_member(attributes += "\"trace\":{", "trace_id", record.trace_id);
    append_text_member(attributes, "span_id", record.span_id);
    close_json(attributes, '}');
    attributes += ',';
  }
  append_object_member(attributes, "attributes", record.attributes.members());

  const auto name_for = [&](OtlpAttributes::Role role) {
    const std::string_view shared = resource_attributes_->name_for(role);
    return shared.empty() ? record.attributes.name_for(role) : shared;
  };
  event_.host = name_for(OtlpAttributes::kHost);
  event_.app = name_for(OtlpAttributes::kApp);
  event_.procid = name_for(OtlpAttributes::kProcid);
  event_.msgid = scalars.event_name;
  event_.severity = severity_named(scalars.severity_text);
  if (!event_.severity) event_.severity = severity_of_otlp_number(scalars.severity_number);
  if (const std::uint64_t time = scalars.time != 0 ? scalars.time : scalars.observed_time; time != 0)
    event_.time = static_cast<Micros>(time / 1000);
  event_.message.swap(record.body);
  records_.add(event_);
}

}  // namespace ratchetlog::input
