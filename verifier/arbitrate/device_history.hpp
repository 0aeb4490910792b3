// All that the stores and the receipts say of one device. The server has sealed every item.
#pragma once

#include <map>

#include "schema/log/device/device.hpp"
#include "verifier/rules/report.hpp"

namespace ratchetlog {

struct Sealed {
  std::int64_t seq = -1;
  Micros time = 0;
  bool trusted = true;  // False if an intruder could have written it.
  std::int64_t period = 0;
};

struct SealedRequest {
  Sealed at;
  Digest key{};  // Under which its signature is good.
  Digest next_key{};
  Digest digest{};
  bool accepted = true;  // False if the server kept it only to show that a key was reused.
};

// The server's word that this key signs this counter's request.
struct SealedKey {
  Sealed at;
  Digest key{};
  bool is_enrolment = false;
};

class DeviceHistory {
 public:
  struct Step {
    std::vector<SealedRequest> requests;
    std::vector<SealedKey> keys;
  };

  explicit DeviceHistory(const DeviceRequest& disputed);

  // Give it every entry of the stores, in order.
  void add_entry(const Entry& entry);

  // For a receipt, after the stores' entries. False if the record is not a request of this device.
  bool add_request(const Sealed& at, const Record& record);

  const Digest& id() const { return id_; }

  // By counter, up to the disputed request's.
  const std::map<std::uint64_t, Step>& steps() const { return steps_; }

  const std::optional<Sealed>& revocation() const { return revocation_; }

  // How many records after the one and before the other the stores do not show.
  std::int64_t absent_between(std::int64_t after, std::int64_t before) const;
  bool shows(std::int64_t seq) const { return absent_between(seq - 1, seq + 1) == 0; }
  bool ends_before(std::int64_t seq) const { return shown_.empty() || shown_.back().last < seq; }

  // Whether records were redacted, or else pruned, after this was sealed or only just before.
  bool precedes_removal(const Sealed& at, bool by_redaction) const;

 private:
  Digest log_;
  std::string name_;
  Digest id_;
  std::uint64_t last_counter_;
  std::map<std::uint64_t, Step> steps_;
  std::optional<Sealed> revocation_;
  std::vector<RowSpan> shown_;
  std::optional<std::int64_t> last_prune_;  // The periods of these events.
  std::optional<std::int64_t> last_redaction_;
};

}  // namespace ratchetlog
