#include "ratchetlog/sign/keys.hpp"

#include "libsign/core/envelope.hpp"
#include "libsign/core/signer.hpp"
#include "libsign/core/traces.hpp"

namespace ratchetlog::sign {
namespace {

// Hours of work. Anything larger is a slip of the keyboard.
constexpr double kMostGenerationWork = 1 << 29;

// A state is: version, period, the signer's own fields, H("state", SPEC, all of those).
constexpr std::uint64_t kStateVersion = 1;
constexpr std::size_t kStateFraming = 8 + 8 + kDigestSize;

Digest state_checksum(const Scheme& scheme, Bytes fields) {
  return tagged_hash("state", bytes_of(scheme.traits().spec), fields);
}

}  // namespace

struct SigningKey::Parts {
  SchemePtr scheme;
  std::uint64_t period = 0;
  std::unique_ptr<Signer> signer;  // Null once exhausted, or after a failed update.
  Buffer public_key;
  Envelope envelope;

  Signer& living_signer() const {
    if (signer) return *signer;
    if (period < scheme->periods()) throw Error("the key was lost in an update that failed");
    throw Error("the key is exhausted: " + scheme->spec() + " has no period after " +
                std::to_string(period - 1));
  }
};

SigningKey::SigningKey(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  if (parts_->signer) parts_->public_key = to_buffer(parts_->signer->public_key());
  parts_->envelope = Envelope(*parts_->scheme, parts_->public_key);
}

SigningKey::SigningKey(SigningKey&&) noexcept = default;
SigningKey& SigningKey::operator=(SigningKey&&) noexcept = default;
SigningKey::~SigningKey() = default;

SigningKey SigningKey::generate(SchemePtr scheme, const Secret& seed, const Progress& progress) {
  if (seed.size() != kSeedSize) throw Error("a seed must have 32 bytes");
  if (scheme->traits().generation_work > kMostGenerationWork) {
    throw Error("generating a key for " + scheme->spec() +
                " would take many hours; mmm has as many periods at once");
  }
  auto parts = std::make_unique<Parts>(Parts{.scheme = std::move(scheme)});
  Meter meter(progress, parts->scheme->traits().generation_work);
  parts->signer = without_traces(kDeepStack, [&] { return parts->scheme->generate(seed.expose(), meter); });
  if (progress) progress(1);
  return SigningKey(std::move(parts));
}

SigningKey SigningKey::load(SchemePtr scheme, Bytes state) {
  auto parts = std::make_unique<Parts>(Parts{.scheme = std::move(scheme)});
  without_traces(kDeepStack, [&] {
    const Scheme& owner = *parts->scheme;
    expect_sound_state(state.size() >= kStateFraming);
    const Bytes fields = state.first(state.size() - kDigestSize);
    if (!same_bytes(state.last(kDigestSize), state_checksum(owner, fields))) {
      throw Error("the secret key is damaged, or is not a key of " + owner.spec());
    }
    StateReader reader(fields);
    if (reader.number() != kStateVersion)
      throw Error("the secret key's state is of a newer format; upgrade ratchetlog");
    parts->period = reader.number();
    expect_sound_state(parts->period <= owner.periods());
    if (parts->period < owner.periods()) {
      parts->signer = owner.load(reader, parts->period);
    } else {
      parts->public_key = reader.buffer(owner.traits().public_key_size);
    }
    reader.expect_end();
  });
  return SigningKey(std::move(parts));
}

Secret SigningKey::serialise() const {
  return without_traces(kDeepStack, [&] {
    StateWriter state;
    state.put(kStateVersion);
    state.put(parts_->period);
    if (exhausted()) {
      state.put(parts_->public_key);
    } else {
      parts_->living_signer().save(state);
    }
    state.put(state_checksum(*parts_->scheme, state.expose()));
    return Secret::copy_of(state.expose());
  });
}

std::size_t SigningKey::max_serialised_size() const {
  const Scheme::Traits& traits = parts_->scheme->traits();
  return kStateFraming + std::max(traits.max_state_size, traits.public_key_size);
}

const SchemePtr& SigningKey::scheme() const { return parts_->scheme; }
Bytes SigningKey::public_key() const { return parts_->public_key; }
std::uint64_t SigningKey::period() const { return parts_->period; }
std::uint64_t SigningKey::signatures_left() const {
  return parts_->signer ? parts_->signer->signatures_left() : 0;
}

Signature SigningKey::sign(Bytes message) {
  Signer& signer = parts_->living_signer();
  if (signer.signatures_left() == 0)
    throw Error("period " + std::to_string(period()) + " has no signature left");
  Signature signature;
  signature.bytes.reserve(parts_->scheme->signature_size(period()));
  const Bytes enveloped = parts_->envelope.around(period(), message);
  without_traces(kSigningStack, [&] { signer.sign(period(), enveloped, signature); });
  return signature;
}

void SigningKey::prepare() {
  Signer& signer = parts_->living_signer();
  if (parts_->scheme->signing_changes_state()) without_traces(kSigningStack, [&] { signer.prepare(); });
}

void SigningKey::skip(std::uint64_t count) {
  Signer& signer = parts_->living_signer();
  if (signer.signatures_left() == kUnlimited) return;
  if (signer.signatures_left() < count)
    throw Error("period " + std::to_string(period()) + " has too few signatures left");
  without_traces(kDeepStack, [&] { signer.skip(period(), count); });
}

void SigningKey::update() {
  parts_->living_signer();
  without_traces(kDeepStack, [&] {
    // Held here, so that an exception destroys a half-updated signer.
    std::unique_ptr<Signer> signer = std::move(parts_->signer);
    if (period() + 1 < parts_->scheme->periods()) {
      signer->update(period() + 1);
      parts_->signer = std::move(signer);
    }
    ++parts_->period;
  });
}

struct VerifyingKey::Parts {
  SchemePtr scheme;
  Envelope envelope;
  std::unique_ptr<Verifier> verifier;
};

VerifyingKey::VerifyingKey(SchemePtr scheme, Bytes public_key)
    : parts_(std::make_unique<Parts>(Parts{.scheme = std::move(scheme)})) {
  const Scheme& owner = *parts_->scheme;
  if (public_key.size() != owner.traits().public_key_size) {
    throw Error("a public key of " + owner.spec() + " has " + std::to_string(owner.traits().public_key_size) +
                " bytes, not " + std::to_string(public_key.size()));
  }
  parts_->envelope = Envelope(owner, public_key);
  parts_->verifier = owner.verifier(public_key);
}

VerifyingKey::VerifyingKey(VerifyingKey&&) noexcept = default;
VerifyingKey& VerifyingKey::operator=(VerifyingKey&&) noexcept = default;
VerifyingKey::~VerifyingKey() = default;

bool VerifyingKey::accepts(std::uint64_t period, Bytes message, Bytes signature) {
  const Scheme& scheme = *parts_->scheme;
  return period < scheme.periods() && signature.size() == scheme.signature_size(period) &&
         parts_->verifier->accepts(period, parts_->envelope.around(period, message), signature);
}

}  // namespace ratchetlog::sign
