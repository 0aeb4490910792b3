// A device's receipts: checked before they count, and then kept, one file each.
#pragma once

#include "schema/log/chain/key_succession.hpp"
#include "schema/log/device/device.hpp"

namespace ratchetlog::device {

// Its calls throw Error.
class ReceiptFolder {
 public:
  // With no `keep` it keeps all. Signatures are checked if the state folder holds the log's public*.key.
  ReceiptFolder(const std::filesystem::path& state_folder, std::optional<std::uint64_t> keep);

  // Why the text is not the log's receipt for this request; empty if it is.
  std::string objection(std::string_view receipt, const DeviceRequest& request) const;

  bool checks_signatures() const { return !keys_.empty(); }

  // Without a receipt it keeps the request, to send again if need be. No file is ever replaced.
  void put(const DeviceRequest& request, std::string_view receipt);

  // The bytes of an earlier request, if they are still here.
  std::optional<Buffer> request(std::uint64_t counter) const;

 private:
  std::filesystem::path file_for(std::uint64_t counter, std::string_view ending) const;
  void discard_before(std::uint64_t counter) const;

  std::filesystem::path folder_;
  std::optional<std::uint64_t> keep_;
  sign::Registry registry_;
  std::vector<LogKeyPtr> keys_;
};

}  // namespace ratchetlog::device
