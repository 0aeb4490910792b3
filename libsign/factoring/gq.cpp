// gq: Guillou and Quisquater's signature, which has one period. e is the least prime from 2^L.
//
//   secret s,  v = 1 / s^e                        public key = N || v
//   Y = R^e,  Z = R s^c,  signature = Z || c      check Y = Z^e v^c
//
// mmm-gq is mmm over gq as Kim and Oh measure it. All its keys share one N, whose factors nobody keeps, so an
// update searches for no primes. Its public key is N || mmm's, and a key within it is v alone.
#include <mutex>

#include "libsign/core/traces.hpp"
#include "libsign/factoring/parameters.hpp"
#include "libsign/numbers/primes.hpp"

namespace ratchetlog::sign {

SchemePtr make_mmm(Arguments& arguments);

namespace {

class GqForm : public FactoringParameters {
 public:
  using FactoringParameters::FactoringParameters;

  // Found on first use, as parsing a SPEC must be cheap.
  const Number& exponent() const {
    std::call_once(exponent_found_, [&] { exponent_ = prime_from(Number(1) << challenge_bits); });
    return exponent_;
  }

  double modulus_work() const { return 2 * prime_work(modulus_bits / 2, PrimeKind::kBlum); }

  Buffer draw_modulus(Expander& expander, Meter& meter) const {
    const Number p = draw_prime(expander, modulus_bits / 2, PrimeKind::kBlum, meter);
    return (p * draw_prime(expander, modulus_bits / 2, PrimeKind::kBlum, meter)).buffer(number_size());
  }

 private:
  mutable std::once_flag exponent_found_;
  mutable Number exponent_;
};

using GqFormPtr = std::shared_ptr<const GqForm>;

class GqSigner : public Signer {
 public:
  // `shown` bytes at the end of N || v are the public key.
  GqSigner(const GqForm& form, Bytes n_and_v, std::size_t shown, Secret s)
      : form_(form), key_(form, n_and_v), shown_(shown), s_(std::move(s)) {}

  Bytes public_key() const override { return key_.encoded().last(shown_); }

  void sign(std::uint64_t /*period*/, Bytes message, Signature& out) override {
    without_traces(kDeepStack, [&] {
      const Modulus& n = key_.n();
      const Number r = Expander(tagged_hash("nonce", s_.expose(), key_.encoded(), message)).below(n.value());
      const Buffer challenge = key_.challenge(0, {}, n.power(r, form_.exponent()), message);
      n.times(r, n.power(Number(s_.expose()), Number(challenge))).write(extend(out.bytes, n.size()));
      append(out.bytes, challenge);
    });
  }

  void save(StateWriter& state) const override {
    state.put(public_key());
    state.put(s_);
  }

 private:
  const GqForm& form_;
  FactoringPublicKey key_;
  std::size_t shown_;
  Secret s_;
};

class GqVerifier : public Verifier {
 public:
  GqVerifier(const GqForm& form, Bytes n_and_v) : form_(form), key_(form, n_and_v) {}

  bool accepts(std::uint64_t /*period*/, Bytes message, Bytes signature) override {
    const Modulus& n = key_.n();
    const Number z(signature.first(n.size()));
    const Bytes challenge = signature.subspan(n.size());
    // Z = 0 or N would force Y = 0, and so let anyone sign.
    if (z == 0 || z >= n.value()) return false;
    const Number y =
        n.times(n.power(z, form_.exponent()), n.power(Number(key_.numbers()), Number(challenge)));
    return same_bytes(challenge, key_.challenge(0, {}, y, message));
  }

 private:
  const GqForm& form_;
  FactoringPublicKey key_;
};

class Gq : public Scheme {
 public:
  // Without a shared modulus, each key draws its own.
  Gq(std::string spec, const GqFormPtr& form, Bytes shared_modulus = {})
      : Scheme({.spec = std::move(spec),
                .security_bits = form->security_bits(),
                .public_key_size = 2 * form->number_size() - shared_modulus.size(),
                .max_signature_size = form->number_size() + form->challenge_size(),
                .max_state_size = 3 * form->number_size() - shared_modulus.size(),
                .generation_work = kSecretWork + (shared_modulus.empty() ? form->modulus_work() : 0)}),
        form_(form),
        shared_modulus_(to_buffer(shared_modulus)) {}

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    Expander expander(seed);
    const Buffer modulus = shared_modulus_.empty() ? form_->draw_modulus(expander, meter) : shared_modulus_;
    const Modulus n(checked_modulus(modulus));
    const Number s = expander.below(n.value());
    const std::optional<Number> v = n.inverse(n.power(s, form_->exponent()));
    expect_sound_state(v.has_value());  // Only a damaged N has factors that a draw can hit.
    meter.add(kSecretWork);
    return std::make_unique<GqSigner>(*form_, joined({modulus, v->buffer(n.size())}),
                                      traits().public_key_size, s.secret(n.size()));
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    const Buffer n_and_v = joined({shared_modulus_, state.take(traits().public_key_size)});
    return std::make_unique<GqSigner>(*form_, n_and_v, traits().public_key_size,
                                      state.secret(form_->number_size()));
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<GqVerifier>(*form_, joined({shared_modulus_, public_key}));
  }

 private:
  static constexpr double kSecretWork = 50;

  GqFormPtr form_;
  Buffer shared_modulus_;
};

SchemePtr mmm_over(const GqFormPtr& form, std::uint64_t epochs, Bytes modulus) {
  Arguments arguments("mmm", "mmm-gq", {std::make_shared<const Gq>("gq", form, modulus), epochs});
  return make_mmm(arguments);
}

class MmmGqSigner : public Signer {
 public:
  MmmGqSigner(Bytes modulus, SchemePtr mmm, std::unique_ptr<Signer> inner)
      : modulus_size_(modulus.size()),
        public_key_(joined({modulus, inner->public_key()})),
        mmm_(std::move(mmm)),
        inner_(std::move(inner)) {}

  Bytes public_key() const override { return public_key_; }
  void sign(std::uint64_t period, Bytes message, Signature& out) override {
    inner_->sign(period, message, out);
  }
  void update(std::uint64_t period) override { inner_->update(period); }

  void save(StateWriter& state) const override {
    state.put(public_key().first(modulus_size_));
    inner_->save(state);
  }

 private:
  std::size_t modulus_size_;
  Buffer public_key_;
  SchemePtr mmm_;  // Must outlive the signer below.
  std::unique_ptr<Signer> inner_;
};

class MmmGqVerifier : public Verifier {
 public:
  MmmGqVerifier(SchemePtr mmm, Bytes root) : mmm_(std::move(mmm)), inner_(mmm_->verifier(root)) {}

  bool accepts(std::uint64_t period, Bytes message, Bytes signature) override {
    return inner_->accepts(period, message, signature);
  }

 private:
  SchemePtr mmm_;
  std::unique_ptr<Verifier> inner_;
};

Scheme::Traits with_modulus(Scheme::Traits traits, std::string spec, const GqForm& form) {
  traits.spec = std::move(spec);
  traits.public_key_size += form.number_size();
  traits.max_state_size += form.number_size();
  traits.generation_work += form.modulus_work();
  return traits;
}

// Each key gets an mmm of its own, over its modulus.
class MmmGq : public Scheme {
 public:
  // `pattern` is such an mmm over any modulus of the right length, and gives the sizes.
  MmmGq(std::string spec, GqFormPtr form, unsigned epochs, SchemePtr pattern)
      : Scheme(with_modulus(pattern->traits(), std::move(spec), *form)),
        form_(std::move(form)),
        epochs_(epochs),
        pattern_(std::move(pattern)) {}

  std::size_t signature_size(std::uint64_t period) const override { return pattern_->signature_size(period); }

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    Expander expander(left_seed(seed).expose());
    const Buffer modulus = form_->draw_modulus(expander, meter);
    const SchemePtr mmm = mmm_over(form_, epochs_, modulus);
    return std::make_unique<MmmGqSigner>(modulus, mmm, mmm->generate(right_seed(seed).expose(), meter));
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t period) const override {
    const Bytes modulus = state.take(form_->number_size());
    const SchemePtr mmm = mmm_over(form_, epochs_, modulus);
    return std::make_unique<MmmGqSigner>(modulus, mmm, mmm->load(state, period));
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    const Bytes modulus = public_key.first(form_->number_size());
    checked_modulus(modulus);
    return std::make_unique<MmmGqVerifier>(mmm_over(form_, epochs_, modulus),
                                           public_key.subspan(modulus.size()));
  }

 private:
  GqFormPtr form_;
  unsigned epochs_;
  SchemePtr pattern_;
};

}  // namespace

SchemePtr make_gq(Arguments& arguments) {
  const auto form = std::make_shared<const GqForm>(arguments);
  return std::make_shared<Gq>(arguments.spec(), form);
}

SchemePtr make_mmm_gq(Arguments& arguments) {
  const unsigned epochs = arguments.number("E", 1, 48, 32);
  const auto form = std::make_shared<const GqForm>(arguments);
  return std::make_shared<MmmGq>(arguments.spec(), form, epochs,
                                 mmm_over(form, epochs, Buffer(form->number_size())));
}

}  // namespace ratchetlog::sign
