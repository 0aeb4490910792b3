#include "daemon/input/http/endpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "schema/base/decimal.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::input {
namespace {

constexpr auto kEndpointPaths = std::to_array<std::pair<std::string_view, Endpoint>>({
    {"/v1/logs", Endpoint::kOtlpJson},
    {"/v1/lines", Endpoint::kLines},
    {"/upload", Endpoint::kUpload},
    {"/services/collector", Endpoint::kHecEvent},
    {"/services/collector/event", Endpoint::kHecEvent},
    {"/services/collector/event/1.0", Endpoint::kHecEvent},
    {"/services/collector/raw", Endpoint::kHecRaw},
    {"/services/collector/raw/1.0", Endpoint::kHecRaw},
    {"/services/collector/health", Endpoint::kHealth},
    {"/services/collector/health/1.0", Endpoint::kHealth},
});

ServerResponse typed_response(unsigned status, const char* type, std::string body) {
  return {status, {{"Content-Type", type}}, std::move(body)};
}

ServerResponse json_response(unsigned status, std::string body) {
  return typed_response(status, "application/json", std::move(body));
}

int hec_code_of(Endpoint endpoint, const HttpRefusal& refusal) {
  if (refusal.splunk_code != 0) return refusal.splunk_code;
  switch (refusal.status) {
    case 401: return 2;
    case 403: return 4;
    case 503: return endpoint == Endpoint::kHealth ? 18 : 9;
    default: return 6;
  }
}

// OTLP's refusals are a google.rpc.Status, of which senders read only the message.
ServerResponse refusal_in_own_form(Endpoint endpoint, const HttpRefusal& refusal) {
  std::string text;
  append_json_string(text, refusal.what());
  switch (endpoint) {
    case Endpoint::kOtlpProtobuf: {
      std::string status;
      protozero::pbf_writer(status).add_string(2, refusal.what());
      return typed_response(refusal.status, "application/x-protobuf", std::move(status));
    }
    case Endpoint::kOtlpJson: return json_response(refusal.status, fmt::format("{{\"message\":{}}}", text));
    case Endpoint::kLines: return json_response(refusal.status, fmt::format("{{\"error\":{}}}\n", text));
    case Endpoint::kHecEvent:
    case Endpoint::kHecRaw:
    case Endpoint::kHealth:
      return json_response(refusal.status,
                           fmt::format("{{\"text\":{},\"code\":{}}}", text, hec_code_of(endpoint, refusal)));
    default: return typed_response(refusal.status, "text/plain", fmt::format("{}\n", refusal.what()));
  }
}

}  // namespace

Endpoint endpoint_of(const ServerRequest& head) {
  std::string_view path = head.path;
  if (path.ends_with('/')) path.remove_suffix(1);
  const auto* found = std::ranges::find(kEndpointPaths, path, [](const auto& each) { return each.first; });
  if (found == kEndpointPaths.end()) return Endpoint::kUnknown;
  const bool is_protobuf = found->second == Endpoint::kOtlpJson && head.media_type().ends_with("protobuf");
  return is_protobuf ? Endpoint::kOtlpProtobuf : found->second;
}

void decode_body(Endpoint endpoint, const DecodeJob& job) {
  switch (endpoint) {
    case Endpoint::kOtlpProtobuf: return decode_otlp_protobuf(job);
    case Endpoint::kOtlpJson: return decode_otlp_json(job);
    case Endpoint::kHecEvent: return decode_hec_events(job);
    case Endpoint::kHecRaw: return decode_hec_raw(job);
    case Endpoint::kUpload: return decode_journal_export(job);
    default: return decode_lines(job);
  }
}

ServerResponse success_response(Endpoint endpoint) {
  switch (endpoint) {
    case Endpoint::kOtlpProtobuf: return typed_response(200, "application/x-protobuf", "");
    case Endpoint::kHecEvent:
    case Endpoint::kHecRaw: return json_response(200, R"({"text":"Success","code":0})");
    case Endpoint::kHealth: return json_response(200, R"({"text":"HEC is healthy","code":17})");
    case Endpoint::kUpload: return typed_response(202, "text/plain", "OK.\n");
    default: return json_response(200, "{}");
  }
}

ServerResponse refusal_response(Endpoint endpoint, const HttpRefusal& refusal) {
  ServerResponse response = refusal_in_own_form(endpoint, refusal);
  if (refusal.status == 401) response.headers.emplace("WWW-Authenticate", "Bearer");
  if (refusal.status == 405) response.headers.emplace("Allow", "POST, OPTIONS");
  if (refusal.status == 415) response.headers.emplace("Accept-Encoding", "gzip");
  if (refusal.status == 503) response.headers.emplace("Retry-After", "1");
  return response;
}

ServerResponse receipt_response(std::span<const std::int64_t> seqs, const RecordSink::Proofs* proofs) {
  std::string body = fmt::format("{{\"count\":{},\"seqs\":[", seqs.size());
  for (const std::int64_t seq : seqs)
    append_decimal(body, body.back() == '[' ? "" : ",", static_cast<std::uint64_t>(seq));
  body += ']';
  if (proofs != nullptr && !proofs->error.empty()) {
    append_json_string(body += ",\"proof_error\":", proofs->error);
  } else if (proofs != nullptr) {
    body += ",\"proofs\":[";
    for (const std::string& proof : proofs->texts)
      append_json_string(body += body.back() == '[' ? "" : ",", proof);
    body += ']';
  }
  return json_response(200, std::move(body += "}\n"));
}

}  // namespace ratchetlog::input
