#include "daemon/output/publish/post.hpp"
#include "daemon/seal/host.hpp"
#include "schema/files/load.hpp"
#include "schema/log/attest/time_stamp.hpp"

namespace ratchetlog::publish {
namespace {

class AuthorityClient final : public Destination {
 public:
  explicit AuthorityClient(AttesterConfig config) : config_(std::move(config)) {}

  std::optional<Attestation> deliver(const Submission& submission, const DeliveryLimits& limits) override {
    const Digest imprint = stamp_imprint(submission.checkpoint);
    const auto nonce = ByteReader(Host().random_digest()).integer<std::uint64_t>();
    const Buffer request = TimeStamp::request(imprint, nonce);
    const HttpAnswer answer =
        post({config_.url, config_.ca, "application/timestamp-query", text_of(request), TimeStamp::kMaxSize},
             limits);
    if (answer.status != 200) throw Error("{}", answer.summary());

    const TimeStamp stamp = TimeStamp::from_reply(bytes_of(answer.body), imprint, nonce);
    // Read anew each time, so that a renewed root needs no reload.
    if (const auto fault = stamp.fault_under(load_tsa_roots(config_.roots)))
      throw Error("the stamp does not verify under {}: {}", config_.roots.string(), *fault);
    return Attestation{stamp.line().text(), stamp.time()};
  }

 private:
  AttesterConfig config_;
};

}  // namespace

std::shared_ptr<Destination> authority_client(AttesterConfig config) {
  return std::make_shared<AuthorityClient>(std::move(config));
}

}  // namespace ratchetlog::publish
