// ir and ir-opt, after Itkis and Reyzin: Guillou-Quisquater signatures with one prime exponent per period,
// so that neither signing nor verifying depends on T. The two differ only in the secrets that they keep.
//
//   W = 2^L / T;  e_j is the least prime from 2^L + jW        public key = N || v,  v = 1 / V[j,j]^e_j
//   Y = R^e_j,  Z = R V[j,j]^c,  signature = e_j || Z || c      check Y = Z^e v^c
#include "libsign/core/traces.hpp"
#include "libsign/factoring/parameters.hpp"
#include "libsign/factoring/pebbles.hpp"
#include "libsign/factoring/trapdoor.hpp"

namespace ratchetlog::sign {
namespace {

// Of e_j from the start of its bucket. Gaps between primes are far smaller.
constexpr std::size_t kOffsetSize = 2;
constexpr double kExponentWork = 100;

struct IrForm : FactoringParameters {
  explicit IrForm(Arguments& arguments)
      : FactoringParameters(arguments, arguments.name() == "ir" ? 16 : 20),
        schedule(arguments.name() == "ir" ? kTwoSecrets : kPebbling) {}

  std::size_t exponent_size() const { return challenge_size() + 1; }
  std::size_t most_pebbles() const { return depth + 1; }
  Number bucket_start(std::uint64_t period) const {
    return Number(periods() + period) << (challenge_bits - depth);
  }

  Number exponent(Bytes offsets, std::int64_t period) const {
    const auto index = static_cast<std::uint64_t>(period);
    return bucket_start(index) + Number(item_at(offsets, index, kOffsetSize));
  }

  const Schedule& schedule;
};

class IrSigner : public Signer {
 public:
  IrSigner(const IrForm& form, Bytes public_key, Buffer offsets, Pebbles pebbles)
      : form_(form), key_(form, public_key), offsets_(std::move(offsets)), pebbles_(std::move(pebbles)) {}

  Bytes public_key() const override { return key_.encoded(); }

  void sign(std::uint64_t period, Bytes message, Signature& out) override {
    const auto now = static_cast<std::int64_t>(period);
    const auto present = std::ranges::find(pebbles_, Interval{now, now}, &Pebble::held);
    expect_sound_state(present != pebbles_.end());
    without_traces(kDeepStack, [&] {
      const Modulus& n = key_.n();
      const Number e = form_.exponent(offsets_, now);
      const Buffer encoded_e = e.buffer(form_.exponent_size());
      const Number r = Expander::fresh().below(n.value());
      const Buffer challenge = key_.challenge(period, encoded_e, n.power(r, e), message);
      append(out.bytes, encoded_e);
      out.shared = out.bytes.size();
      n.times(r, n.power(Number(present->value.expose()), Number(challenge)))
          .write(extend(out.bytes, n.size()));
      append(out.bytes, challenge);
    });
  }

  void update(std::uint64_t period) override {
    form_.schedule.enter(pebbles_, static_cast<std::int64_t>(period), [&](Secret& value, std::int64_t shed) {
      key_.n()
          .power(Number(value.expose()), form_.exponent(offsets_, shed))
          .write(value.expose_for_writing());
    });
  }

  void save(StateWriter& state) const override {
    state.put(key_.encoded());
    state.put(offsets_);
    state.put(pebbles_.size());
    for (const auto& [held, target, value] : pebbles_) {
      for (const std::int64_t end : {held.first, held.last, target.first, target.last}) {
        state.put(static_cast<std::uint64_t>(end));
      }
      state.put(value);
    }
  }

 private:
  const IrForm& form_;
  FactoringPublicKey key_;
  Buffer offsets_;
  Pebbles pebbles_;
};

class IrVerifier : public Verifier {
 public:
  IrVerifier(const IrForm& form, Bytes public_key) : form_(form), key_(form, public_key) {}

  bool accepts(std::uint64_t period, Bytes message, Bytes signature) override {
    const Modulus& n = key_.n();
    const Bytes encoded_e = signature.first(form_.exponent_size());
    const Number e(encoded_e);
    const Number z(signature.subspan(encoded_e.size(), n.size()));
    const Bytes challenge = signature.last(form_.challenge_size());
    // Without the lower bound e = 1 lets anyone sign; without the upper, a stolen key signs for the past.
    if (!e.is_odd() || e < form_.bucket_start(period) || e >= form_.bucket_start(period + 1)) return false;
    if (!n.is_unit(z)) return false;
    const Number y = n.times(n.power(z, e), n.power(Number(key_.numbers()), Number(challenge)));
    return same_bytes(challenge, key_.challenge(period, encoded_e, y, message));
  }

 private:
  const IrForm& form_;
  FactoringPublicKey key_;
};

class Ir : public Scheme {
 public:
  Ir(std::string spec, const IrForm& form)
      : Scheme({.spec = std::move(spec),
                .periods = form.periods(),
                .security_bits = form.security_bits(),
                .public_key_size = 2 * form.number_size(),
                .max_signature_size = form.exponent_size() + form.number_size() + form.challenge_size(),
                .max_state_size = 2 * form.number_size() + kOffsetSize * form.periods() + 8 +
                                  form.most_pebbles() * (4 * 8 + form.number_size()),
                .generation_work = Trapdoor::work(form.modulus_bits, PrimeKind::kSafe) +
                                   static_cast<double>(form.periods()) * kExponentWork}),
        form_(form) {}

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    Expander expander(seed);
    const Trapdoor trapdoor(expander, form_.modulus_bits, PrimeKind::kSafe, meter);
    const Modulus& n = trapdoor.n();
    const Number t = expander.below(n.value());
    Buffer offsets = find_exponents(meter);
    const auto count = static_cast<std::int64_t>(periods());
    const auto value_of = [&](Interval held) {
      Number product = 1;
      for (std::int64_t period = 0; period < count; ++period) {
        if (period < held.first || period > held.last)
          product = product * form_.exponent(offsets, period) % trapdoor.phi();
      }
      return trapdoor.power(t, product);
    };
    Pebbles pebbles = form_.schedule.plan(count);
    for (Pebble& pebble : pebbles) pebble.value = value_of(pebble.held).secret(n.size());
    const Number v = secret_inverse(value_of({0, -1}), n.value());
    return std::make_unique<IrSigner>(form_, joined({n.value().buffer(n.size()), v.buffer(n.size())}),
                                      std::move(offsets), std::move(pebbles));
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t period) const override {
    const Bytes public_key = state.take(traits().public_key_size);
    Buffer offsets = state.buffer(kOffsetSize * periods());
    const std::uint64_t count = state.number();
    expect_sound_state(count <= form_.most_pebbles());
    const auto interval = [&] {
      const std::uint64_t first = state.number();
      const std::uint64_t last = state.number();
      expect_sound_state(period <= first && first <= last && last < periods());
      return Interval{static_cast<std::int64_t>(first), static_cast<std::int64_t>(last)};
    };
    Pebbles pebbles;
    while (pebbles.size() < count)
      pebbles.push_back({interval(), interval(), state.secret(form_.number_size())});
    return std::make_unique<IrSigner>(form_, public_key, std::move(offsets), std::move(pebbles));
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<IrVerifier>(form_, public_key);
  }

 private:
  Buffer find_exponents(Meter& meter) const {
    Buffer offsets;
    for (std::uint64_t period = 0; period < periods(); ++period) {
      const Number start = form_.bucket_start(period);
      (prime_from(start) - start).write(extend(offsets, kOffsetSize));
      meter.add(kExponentWork);
    }
    return offsets;
  }

  IrForm form_;
};

}  // namespace

SchemePtr make_ir(Arguments& arguments) {
  const IrForm form(arguments);
  return std::make_shared<Ir>(arguments.spec(), form);
}

}  // namespace ratchetlog::sign
