#include "verifier/arbitrate/ruling.hpp"

#include <fmt/core.h>

#include "schema/base/calendar.hpp"

namespace ratchetlog {
namespace {

std::string name_record(const Sealed& at) {
  return fmt::format("record {} of {}", at.seq, format_for_people(at.time));
}

// What the server has done wrong, if anything.
std::optional<std::string> case_against_server(const Dispute& dispute, const ChainBasis& basis) {
  if (dispute.request.client.server != dispute.report.log)
    return "The server gave a receipt for a request made out to another log.";
  if (dispute.authority == false)
    return "The request comes from a key that is not in the enrolment given for this name, so the server "
           "enrolled another.";
  if (dispute.forked)
    return "The server signed two seals with the receipt's number, and its log shows the other one.";
  // An honest export or mirror cannot prove its end.
  const bool damaged = std::ranges::any_of(
      dispute.report.findings.list(), [](const Finding& each) { return each.fault != Fault::kTruncated; });
  const bool lacks_something =
      !dispute.history.shows(dispute.seq) || basis.kind <= ChainBasis::Kind::kServersWord;
  if (damaged && lacks_something) {
    return fmt::format(
        "The server must keep the evidence, but its log does not verify, and does not show {}.",
        dispute.history.shows(dispute.seq) ? "the device's chain"
                                           : "the record that it gave this receipt for");
  }
  if (basis.kind == ChainBasis::Kind::kBroken)
    return fmt::format("The server gave a receipt, but cannot show that the device signed: {}.", basis.flaw);
  const std::optional<Sealed>& revocation = dispute.history.revocation();
  // A request that was on its way to the disk can be sealed just after the revocation.
  if (revocation && revocation->seq < dispute.seq && revocation->time < dispute.record.received_at &&
      !reuses_key(dispute.record))
    return fmt::format("The server accepted the request after it had revoked the device, in {}.",
                       name_record(*revocation));
  return std::nullopt;
}

// What keeps the evidence from binding anyone, if anything.
std::optional<std::string> room_for_doubt(const Dispute& dispute, const ChainBasis& basis) {
  if (dispute.after_the_end) {
    return "The stores end before the receipt's record. Ask for a newer copy; if there is none, the server "
           "has dropped an entry that it gave a receipt for.";
  }
  if (basis.kind == ChainBasis::Kind::kServersWord) {
    if (!dispute.report.starts_at_beginning)
      return "The stores lack the log's beginning, and with it a part of the device's chain. Ask for the "
             "rest.";
    if (!basis.doubt.empty()) return basis.doubt + ". Bring the archives, or the missing receipts.";
    if (basis.since == dispute.request.counter && basis.at.seq == dispute.seq) {
      return "What came before this request was pruned or redacted, so nothing else ties its key to the "
             "device. Bring the archives, or earlier receipts.";
    }
  }
  if (!basis.at.trusted) {
    return fmt::format("The chain rests on {}, which an intruder could have written. Bring {}.",
                       name_record(basis.at),
                       basis.since == 0 ? "the enrolment" : "the archives, or earlier receipts");
  }
  return std::nullopt;
}

std::string describe_chain(const Dispute& dispute, const ChainBasis& basis) {
  const std::string start = basis.kind == ChainBasis::Kind::kAuthority ? "the enrolment given"
                            : basis.kind == ChainBasis::Kind::kSealedEnrolment
                                ? "its enrolment, in " + name_record(basis.at)
                                : fmt::format("its key {}, in {}", basis.since, name_record(basis.at));
  return fmt::format("An unbroken chain of the device's one-time signatures leads from {}{} to request {}.",
                     start, basis.kind == ChainBasis::Kind::kAuthority ? "" : ",", dispute.request.counter);
}

void note_assumptions(const ChainBasis& basis, std::vector<std::string>& notes) {
  if (basis.kind == ChainBasis::Kind::kSealedEnrolment)
    notes.emplace_back("That the enrolled key is the device's is the log's word. --enrolment checks it.");
  if (basis.kind == ChainBasis::Kind::kServersWord) {
    notes.emplace_back(
        "What came before was pruned or redacted, so that key is the server's word from that time. The "
        "archives, or the device's receipts, would prove it or refute it.");
  }
}

}  // namespace

Ruling rule(const Dispute& dispute) {
  const ChainBasis basis = walk_chain(dispute.history, dispute.request, dispute.authority.value_or(false));
  Ruling ruling{.notes = dispute.report.notes};
  if (const auto& findings = dispute.report.findings.list(); !findings.empty())
    ruling.notes.push_back(fmt::format("The log does not verify: {}. 'ratchetlog verify' says more.",
                                       findings.front().message()));

  if (auto fault = case_against_server(dispute, basis)) {
    ruling.decision = Decision::kServerCheated;
    ruling.reason = std::move(*fault);
  } else if (auto doubt = room_for_doubt(dispute, basis)) {
    ruling.reason = std::move(*doubt);
  } else {
    ruling.decision = basis.reused ? Decision::kDeviceCheated : Decision::kDeviceBound;
    ruling.reason = describe_chain(dispute, basis);
    if (basis.reused)
      ruling.reason = fmt::format("The device signed two requests with its one-time key {}. {}",
                                  *basis.reused, ruling.reason);
    ruling.basis = basis;
    note_assumptions(basis, ruling.notes);
    return ruling;
  }
  const bool signed_all_the_same = basis.kind > ChainBasis::Kind::kServersWord && basis.at.trusted &&
                                   dispute.authority != false &&
                                   dispute.request.client.server == dispute.report.log;
  if (signed_all_the_same) {
    ruling.basis = basis;
    ruling.notes.push_back("The device did sign this request. " + describe_chain(dispute, basis));
  }
  return ruling;
}

}  // namespace ratchetlog
