#include <fmt/core.h>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "verifier/arbitrate/ruling.hpp"
#include "verifier/output/json.hpp"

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

std::string_view name_of_basis(ChainBasis::Kind kind) {
  return kind == ChainBasis::Kind::kAuthority         ? "enrolment"
         : kind == ChainBasis::Kind::kSealedEnrolment ? "sealed-enrolment"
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
  Json json = {{"verdict", name_of_decision(ruling.decision)}, {"reason", ruling.reason}, {"chain", nullptr}};
  if (const auto& basis = ruling.basis) {
    json["chain"] = {{"rests_on", name_of_basis(basis->kind)},
                     {"since_request", basis->since},
                     {"seq", basis->at.seq >= 0 ? Json(basis->at.seq) : Json()}};
  }
  if (dispute != nullptr) {
    const DeviceRequest& request = dispute->request;
    json.update({{"device", request.client.name},
                 {"id", to_hex(request.client.first_key)},
                 {"request", request.counter},
                 {"seq", dispute->seq},
                 {"received_at", format_instant(dispute->record.received_at)},
                 {"message", text_of(request.message)},
                 {"message_b64", to_base64(request.message)},
                 {"log_verdict", name_of(dispute->report.verdict())}});
  }
  json["notes"] = ruling.notes;
  return json_line(json);
}

}  // namespace ratchetlog
