#include "daemon/seal/signer.hpp"

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

// Saving the key takes four syncs, and a seal only one.
constexpr std::uint64_t kMostReserved = 32;

}  // namespace

void Signer::require_usable(const sign::Scheme& scheme) {
  const std::uint64_t signatures = scheme.traits().signatures_per_period;
  if (signatures < 2 * kKeptForClosing) {
    throw Error("a log needs {} signatures in a period, and {} has {}", 2 * kKeptForClosing, scheme.spec(),
                signatures);
  }
}

Signer::Signer(PublicKeyFile description, sign::SigningKey key)
    : public_key_(std::move(description)), key_(std::move(key)) {
  require_usable(*scheme());
  public_key_.scheme = key_.scheme()->spec();
  public_key_.key.assign(key_.public_key().begin(), key_.public_key().end());
  identity_ = public_key_.identity();
  log_ = public_key_.log();
}

// With one-time keys, the file's state is counted(libsign's state), and then any pending closing seal.
Signer Signer::from_file(const SecretKeyFile& file, const sign::Registry& registry) {
  const sign::SchemePtr scheme = registry.parse(file.public_key.scheme);
  ByteReader in(file.state.expose());
  const Bytes state = scheme->signing_changes_state() ? in.counted() : in.bytes(file.state.size());
  Signer signer(file.public_key, sign::SigningKey::load(scheme, state));
  if (!in.rest().empty()) signer.pending_closing_ = PendingClosing::decode(in.rest());
  if (signer.identity() != file.public_key.identity() || signer.period() != file.period ||
      signer.key_.exhausted()) {
    throw Error("damaged secret key: its parts do not belong together");
  }
  return signer;
}

SecretKeyFile Signer::to_file() const {
  if (!scheme()->signing_changes_state()) return {public_key_, period(), key_.serialise()};
  sign::SigningKey ahead = copy_of_key();
  ahead.skip(reserved_);
  const sign::Secret state = ahead.serialise();
  const sign::Secret pending_closing = pending_closing_ ? pending_closing_->encode() : sign::Secret();
  const Buffer length = ByteWriter().integer(static_cast<std::uint32_t>(state.size())).take();
  return {public_key_, period(), joined_secret({length, state.expose(), pending_closing.expose()})};
}

std::int64_t Signer::period() const {
  return public_key_.first_period() + static_cast<std::int64_t>(key_.period());
}

bool Signer::predates(Bytes signature) const {
  return signatures_left() > scheme()->signatures_after(key_.period(), signature);
}

void Signer::reserve(const std::function<void()>& save) {
  const std::uint64_t left = signatures_left();
  if (reserved_ > 0 || left == sign::kUnlimited) return;
  // Enough to get through the first attempt to close. The further attempts are saved for one by one.
  const std::uint64_t wanted = left >= kKeptForClosing ? left - kKeptForClosing + 1 : 1;
  reserved_ = std::min({wanted, scheme()->traits().signatures_per_period / 4, kMostReserved});
  try {
    save();
  } catch (...) {
    reserved_ = 0;
    throw;
  }
}

sign::Signature Signer::sign(const Seal& seal) {
  const Digest hash = seal.hash();
  sign::Signature signature = sign_hash(hash);
  if (!has_verified_ && !verifies(hash, signature)) {
    throw Error(
        "{} made a signature in period {} that does not verify, so nothing is sealed with it; mend its "
        "plugin, "
        "or stop the daemon and run 'ratchetlogctl rekey --fresh --scheme SPEC'",
        scheme()->spec(), period());
  }
  has_verified_ = true;
  return signature;
}

void Signer::try_out() {
  if (scheme()->signing_changes_state()) return;
  const Bytes message = bytes_of("a trial, and no seal's hash");
  if (!verifies(message, key_.sign(message)))
    throw Error("a new key of {} made a signature that does not verify", scheme()->spec());
}

bool Signer::verifies(Bytes message, const sign::Signature& signature) const {
  return sign::VerifyingKey(scheme(), public_key_.key).accepts(key_.period(), message, signature.bytes);
}

sign::Signature Signer::sign_hash(const Digest& hash) {
  // The same key and the same seal give the same bytes, which tell nobody anything new.
  if (pending_closing_ && pending_closing_->seal.hash() == hash) return copy_of_key().sign(hash);
  if (signatures_left() != sign::kUnlimited) {
    if (reserved_ == 0) throw Error("no one-time key of period {} is saved as spent", period());
    --reserved_;
  }
  return key_.sign(hash);
}

sign::SigningKey Signer::copy_of_key() const {
  return sign::SigningKey::load(scheme(), key_.serialise().expose());
}

Signer Signer::copy() const { return {public_key_, copy_of_key()}; }

void Signer::update() {
  key_.update();
  reserved_ = 0;
  has_verified_ = false;
  pending_closing_.reset();
}

}  // namespace ratchetlog
