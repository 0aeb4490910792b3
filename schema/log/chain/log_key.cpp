#include "schema/log/chain/log_key.hpp"

#include <ratchetlog/sign/sha256.hpp>

namespace ratchetlog {
namespace {

constexpr std::size_t kMaxRememberedSignatures = 1024;

}  // namespace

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
  if (!verifier_) return hash;
  const Digest pair = accepted_ ? sign::Sha256().update(hash).update(signature).finish() : Digest{};
  if (accepted_ && accepted_->contains(pair)) return hash;
  if (!verifier_->accepts(period_of_key, hash, signature)) return std::nullopt;
  if (accepted_ && accepted_->size() < kMaxRememberedSignatures) accepted_->insert(pair);
  return hash;
}

}  // namespace ratchetlog
