#include "schema/log/chain/key_succession.hpp"

#include <ratchetlog/sign/error.hpp>

#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {

KeySuccession::KeySuccession(std::vector<LogKeyPtr> handed, const sign::Registry& registry)
    : handed_(std::move(handed)), registry_(&registry) {}

LogKeyPtr KeySuccession::key_for(std::int64_t period) const {
  LogKeyPtr best;
  const auto consider = [&](const LogKeyPtr& key) {
    const std::int64_t first = key->file().first_period();
    if (first <= period && (!best || first > best->file().first_period())) best = key;
  };
  // Handed keys go first, so that they win a tie against a successor named with a stolen key.
  std::ranges::for_each(handed_, consider);
  if (named_) consider(named_);
  return best;
}

std::vector<Digest> KeySuccession::officers_for(std::int64_t period) const {
  // A named successor has the policy of a handed key.
  const LogKeyPtr own = KeySuccession(handed_, *registry_).key_for(period);
  std::vector<Digest> officers;
  for (const LogKeyPtr& key : handed_) {
    const PublicKeyFile& file = key->file();
    if (file.policy.officer && (key == own || file.first_period() > period))
      officers.push_back(*file.policy.officer);
  }
  return officers;
}

bool KeySuccession::allows(std::span<const Redaction> orders, const Seal& seal) const {
  return std::ranges::all_of(orders, [&](const Redaction& order) {
    const auto has_signed = [&](const Digest& officer) { return order.is_signed_by(officer, seal.log); };
    return seal.kind == SealKind::kMessages && std::ranges::any_of(officers_for(seal.period), has_signed);
  });
}

std::optional<std::string> KeySuccession::follow(const Seal& seal, const LogKey& signer,
                                                 const std::optional<PublicKeyFile>& candidate) {
  if (!candidate || candidate->identity() != seal.extensions.successor) {
    return "names a successor whose key file the store has lost";
  }
  if (candidate->log() != signer.log() || candidate->first_period() != seal.next_period() ||
      candidate->is_fresh() || candidate->name != signer.file().name ||
      candidate->policy != signer.file().policy) {
    return "names a successor with another name, policy or starting period";
  }
  try {
    named_ = signer.checks_signatures() ? std::make_shared<LogKey>(*candidate, *registry_)
                                        : std::make_shared<LogKey>(*candidate, LogKey::AnySignature());
  } catch (const sign::Error& error) {
    return fmt::format("names a successor that cannot be used here: {}", printable(error.what()));
  }
  return std::nullopt;
}

}  // namespace ratchetlog
