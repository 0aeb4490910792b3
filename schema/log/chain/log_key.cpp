#include "schema/log/chain/log_key.hpp"

namespace ratchetlog {

LogKey::LogKey(PublicKeyFile file, const sign::Registry& registry)
    : file_(std::move(file)),
      identity_(file_.identity()),
      log_(file_.log()),
      verifier_(std::in_place, registry.parse(file_.scheme), file_.key) {}

LogKey::LogKey(PublicKeyFile file, AnySignature)
    : file_(std::move(file)), identity_(file_.identity()), log_(file_.log()) {}

std::optional<Digest> LogKey::authenticate(Seal& seal, Bytes signature) {
  seal.log = log_;
  seal.key = identity_;
  if (seal.period < file_.first_period()) return std::nullopt;
  const Digest hash = seal.hash();
  const auto period_of_key = static_cast<std::uint64_t>(seal.period - file_.first_period());
  return !verifier_ || verifier_->accepts(period_of_key, hash, signature) ? std::optional(hash)
                                                                          : std::nullopt;
}

}  // namespace ratchetlog
