#include <fmt/core.h>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/json_values.hpp"
#include "verifier/arbitrate/ruling.hpp"

namespace ratchetlog {
namespace {

std::string_view name_of_decision(Decision decision) {
  switch (decision) {
    case Decision::kDeviceBound: return "device-bound";
    case Decision::kServerCheated: return "server-cheated";
    case Decision::kDeviceCheated: return "device-cheated";
    case Decision::kBadReceipt: return "bad-receipt";
    case Decision::kUndecided: break;
  }
  return "undecided";
}

std::string_view name_of_footing(Footing::Kind kind) {
  return kind == Footing::Kind::kAuthority         ? "enrolment"
         : kind == Footing::Kind::kSealedEnrolment ? "sealed-enrolment"
                                                   : "sealed-key";
}

}  // namespace

// The message is the signed one, whatever fields the server has read from it.
std::string ruling_for_people(const Ruling& ruling, const Dispute* dispute) {
  std::string text = fmt::format("{}: {}\n", name_of_decision(ruling.decision), ruling.reason);
  if (dispute != nullptr) {
    const DeviceRequest& request = dispute->request;
    text += fmt::format("\n  Device   {} ({:.16})\n  Request  {}, in record {} of {}\n  Message  {}\n",
                        printable(request.client.name), to_hex(request.client.first_key), request.counter,
                        dispute->seq, format_for_people(dispute->record.received_at),
                        printable(text_of(request.message)));
  }
  if (!ruling.notes.empty()) text += "\n";
  for (const std::string& note : ruling.notes) text += note + "\n";
  return text;
}

std::string ruling_as_json(const Ruling& ruling, const Dispute* dispute) {
  std::string json = fmt::format(R"({{"verdict":"{}","reason":{},"chain":)",
                                 name_of_decision(ruling.decision), json_string(ruling.reason));
  if (const auto& footing = ruling.footing) {
    json += fmt::format(R"({{"rests_on":"{}","since_request":{},"seq":{}}})", name_of_footing(footing->kind),
                        footing->since, json_number_if(footing->at.seq >= 0, footing->at.seq));
  } else {
    json += "null";
  }
  if (dispute != nullptr) {
    const DeviceRequest& request = dispute->request;
    json += fmt::format(
        R"(,"device":{},"id":"{}","request":{},"seq":{},"received_at":"{}","message":{},"message_b64":"{}","log_verdict":"{}")",
        json_string(request.client.name), to_hex(request.client.first_key), request.counter, dispute->seq,
        format_instant(dispute->record.received_at), json_string(text_of(request.message)),
        to_base64(request.message), name_of(dispute->report.verdict()));
  }
  json += R"(,"notes":[)";
  for (const std::string& note : ruling.notes) json += (json.ends_with('[') ? "" : ",") + json_string(note);
  return json + "]}\n";
}

}  // namespace ratchetlog
