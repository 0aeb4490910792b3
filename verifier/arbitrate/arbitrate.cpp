#include "verifier/arbitrate/arbitrate.hpp"

#include "schema/base/escape.hpp"
#include "schema/files/load.hpp"
#include "schema/log/device/enrolment.hpp"
#include "schema/proof/proof.hpp"
#include "verifier/arbitrate/ruling.hpp"
#include "verifier/output/result.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog {
namespace {

std::vector<std::filesystem::path> evidence_files(const std::vector<std::string>& paths) {
  std::vector<std::filesystem::path> files;
  for (const std::string& path : paths) {
    std::error_code failure;
    if (!std::filesystem::is_directory(path, failure)) {
      files.emplace_back(path);
      continue;
    }
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      if (entry.path().extension() == ".receipt") files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

// Whether the enrolments hold the request's id; nothing if none was given.
std::optional<bool> ask_authority(const std::vector<std::string>& files,
                                  const sign::assisted::Registration& client) {
  std::optional<bool> knows;
  for (const std::string& file : files) {
    const Enrolment enrolment = load_enrolment(file);
    if (enrolment.name == client.name && enrolment.log == client.server)
      knows = knows.value_or(false) || enrolment.id == client.first_key;
  }
  if (!files.empty() && !knows)
    throw Error("--enrolment: none given is of device {:?} in the receipt's log", client.name);
  return knows;
}

class Arbitration {
 public:
  explicit Arbitration(const ArbitrateOptions& options)
      : options_(options),
        registry_(registry_of(options.check)),
        request_(request_of(options.check, registry_)) {}

  int run() {
    const std::optional<Proof> receipt = Proof::load(options_.receipt);
    const CheckedProof checked = check(receipt);
    if (!checked.refusal.empty())
      return announce({Decision::kBadReceipt, fmt::format("The receipt binds no one: {}.", checked.refusal)},
                      nullptr);
    const std::optional<DeviceRequest> disputed = request_in(checked.record);
    if (!disputed) throw Error("{}: record {} is not a device's request", options_.receipt, receipt->seq);
    const std::optional<bool> authority = ask_authority(options_.enrolments, disputed->client);
    std::erase_if(request_.keys, [&](const LogKeyPtr& key) { return key->log() != receipt->seal.log; });

    DeviceHistory history(*disputed);
    bool forked = false;
    std::int64_t last_seal = -1;
    const Report report = verify(
        request_, registry_, [&](const Entry& entry) { history.add_entry(entry); },
        [&](const Seal& seal) {
          last_seal = std::max(last_seal, seal.number);
          if (seal.number == receipt->seal.number && seal.hash() != receipt->seal.hash()) forked = true;
        });
    if (report.wrong_key) throw Error("the store is not of the receipt's log");

    const std::vector<std::string> notes = add_evidence(history);
    history.add_request(place_of(*receipt, checked), checked.record);
    const Dispute dispute{
        *disputed, checked.record, receipt->seq, history, report, forked, receipt->seal.number > last_seal,
        authority};
    Ruling ruling = rule(dispute);
    ruling.notes.insert(ruling.notes.end(), notes.begin(), notes.end());
    return announce(ruling, &dispute);
  }

 private:
  CheckedProof check(const std::optional<Proof>& receipt) const {
    return receipt ? check_proof(*receipt, request_.keys, registry_) : CheckedProof{"it is damaged"};
  }

  // Only the stores can show that something was sealed before a break-in.
  Sealed place_of(const Proof& receipt, const CheckedProof& checked) const {
    return {receipt.seq, checked.record.received_at,
            !request_.break_in.time && !request_.break_in.period && !request_.stolen_key,
            receipt.seal.period};
  }

  std::vector<std::string> add_evidence(DeviceHistory& history) const {
    std::vector<std::string> notes;
    for (const std::filesystem::path& file : evidence_files(options_.evidence)) {
      const std::optional<Proof> receipt = Proof::load(file);
      const CheckedProof checked = check(receipt);
      if (checked.refusal.empty() && history.add_request(place_of(*receipt, checked), checked.record))
        continue;
      notes.push_back(
          fmt::format("{} was not used: {}.", printable(file.string()),
                      checked.refusal.empty() ? "it is not a request of this device" : checked.refusal));
    }
    return notes;
  }

  int announce(const Ruling& ruling, const Dispute* dispute) const {
    write_result(options_.json ? ruling_as_json(ruling, dispute) : ruling_for_people(ruling, dispute));
    return static_cast<int>(ruling.decision);
  }

  const ArbitrateOptions& options_;
  sign::Registry registry_;
  Request request_;
};

}  // namespace

int run_arbitrate(const ArbitrateOptions& options) { return Arbitration(options).run(); }

}  // namespace ratchetlog
