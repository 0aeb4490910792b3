#include <fcntl.h>

#include "daemon/output/publish/destination.hpp"
#include "daemon/seal/host.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog::publish {
namespace {

class FolderDestination final : public Destination {
 public:
  explicit FolderDestination(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The folder is never made: if it is a mount that is missing, the checkpoints would stay on the host.
  std::optional<Attestation> deliver(const Submission& submission,
                                     const DeliveryLimits& /*limits*/) override {
    // With the seal's hash in the name, a log that was put back does not replace the proof of that.
    const Seal& seal = submission.checkpoint.seal;
    const std::string name =
        fmt::format("{:.16}-{:010}-{:.8}.checkpoint", to_hex(seal.log), seal.period, to_hex(seal.hash()));
    host_.write_whole(folder_ / name, submission.checkpoint.text() + submission.attestations, kAnyoneMayRead);
    return std::nullopt;
  }

 private:
  std::filesystem::path folder_;
  Host host_;
};

}  // namespace

std::shared_ptr<Destination> folder_destination(std::filesystem::path folder) {
  return std::make_shared<FolderDestination>(std::move(folder));
}

}  // namespace ratchetlog::publish
