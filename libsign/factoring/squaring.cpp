// bm (Bellare and Miner), ar (Abdalla and Reyzin), and Kim and Oh's fast-bm and fast-ar. The secret S moves
// on by w squarings, and the public key U is where it would be at period T. With sq(x, n) for n squarings:
//
//            S and U        w    P(V, c)
//   bm       L numbers      1    the product of the V_i for which bit i of c is set
//   ar       one number     L    V^c
//
//   plain    Y = sq(R, w(T-j)),  Z = R P(S, c)      check Y = sq(Z, w(T-j)) / P(U, c)
//   fast     Y = X^e,  Z = g^e P(S, c)              check Y = sq(sq(Z, w(T-j)) / P(U, c), wj)
//
// The fast signer keeps X = sq(g, wT), so its cost does not depend on T. Every verifier's does.
#include <bit>
#include <cmath>

#include "libsign/core/traces.hpp"
#include "libsign/factoring/parameters.hpp"
#include "libsign/factoring/trapdoor.hpp"
#include "libsign/numbers/fixed_base.hpp"

namespace ratchetlog::sign {
namespace {

// About a minute at 3072 bits. Beyond it, a key would make a log that nobody can check.
constexpr std::uint64_t kMostSquarings = power_of_two(24);

struct Squaring : FactoringParameters {
  explicit Squaring(Arguments& arguments)
      : FactoringParameters(arguments, 62),
        bitwise(arguments.name().ends_with("bm")),
        fast(arguments.name().starts_with("fast")) {}

  std::size_t components() const { return bitwise ? challenge_bits : 1; }
  std::uint64_t per_period() const { return bitwise ? 1 : challenge_bits; }
  std::uint64_t squarings_left(std::uint64_t period) const { return per_period() * (periods() - period); }
  std::size_t public_key_size() const { return (1 + components()) * number_size(); }
  std::size_t secret_size() const { return (components() + (fast ? 2 : 0)) * number_size(); }
  PrimeKind prime_kind() const { return fast ? PrimeKind::kSafe : PrimeKind::kBlum; }
  double component_work() const { return (fast ? 250 : 125) * std::pow(modulus_bits / 3072.0, 3); }

  // P(V, c). The challenge is public, so branching on it reveals nothing.
  Number response(const Modulus& n, Bytes numbers, const Number& challenge) const {
    if (!bitwise) return n.power(Number(numbers.first(number_size())), challenge);
    Number product = 1;
    for (unsigned i = 0; i < challenge_bits; ++i) {
      if (challenge.bit(i)) product = n.times(product, Number(item_at(numbers, i, number_size())));
    }
    return product;
  }

  bool bitwise;
  bool fast;
};

class SquaringSigner : public Signer {
 public:
  // The secret is S, then in the fast schemes g and X.
  SquaringSigner(const Squaring& form, Bytes public_key, Secret secret)
      : form_(form), key_(form, public_key), secret_(std::move(secret)) {}

  Bytes public_key() const override { return key_.encoded(); }

  void sign(std::uint64_t period, Bytes message, Signature& out) override {
    without_traces(kDeepStack, [&] {
      const Modulus& n = key_.n();
      const auto [mask, y] = commit(period);
      const Buffer challenge = key_.challenge(period, {}, y, message);
      const Number z = n.times(mask, form_.response(n, secret_.expose(), Number(challenge)));
      // Z and N - Z both satisfy the equation, and only the lower one counts.
      std::min(z, n.value() - z).write(extend(out.bytes, n.size()));
      append(out.bytes, challenge);
    });
  }

  void update(std::uint64_t /*period*/) override {
    for (std::size_t i = 0; i < form_.components(); ++i) {
      const std::span place =
          secret_.expose_for_writing().subspan(i * form_.number_size(), form_.number_size());
      key_.n().squared(Number(place), form_.per_period()).write(place);
    }
  }

  void save(StateWriter& state) const override {
    state.put(key_.encoded());
    state.put(secret_);
  }

 private:
  // What hides the secret in Z, and Y. With a later key, one retained nonce would give back this period's.
  std::pair<Number, Number> commit(std::uint64_t period) {
    const Modulus& n = key_.n();
    if (!form_.fast) {
      const Number r = Expander::fresh().below(n.value());
      return {r, n.squared(r, form_.squarings_left(period))};
    }
    while (tables_.size() < 2)
      tables_.emplace_back(n,
                           Number(item_at(secret_.expose(), form_.components() + tables_.size(), n.size())));
    const Number e = Expander::fresh().below(n.value() >> 1);
    return {tables_[0].power(e), tables_[1].power(e)};
  }

  const Squaring& form_;
  FactoringPublicKey key_;
  Secret secret_;
  // For g and X, from the first signature on. Those never change, and sign nothing without S.
  std::vector<FixedBase> tables_;
};

class SquaringVerifier : public Verifier {
 public:
  SquaringVerifier(const Squaring& form, Bytes public_key) : form_(form), key_(form, public_key) {}

  // The caller's check that period < T is vital: at period T the public key is the secret key.
  bool accepts(std::uint64_t period, Bytes message, Bytes signature) override {
    const Modulus& n = key_.n();
    const Number z(signature.first(n.size()));
    const Bytes challenge = signature.subspan(n.size());
    if (z > n.value() >> 1 || !n.is_unit(z)) return false;
    const std::optional<Number> divisor = n.inverse(form_.response(n, key_.numbers(), Number(challenge)));
    if (!divisor) return false;
    Number y = n.times(n.squared(z, form_.squarings_left(period)), *divisor);
    if (form_.fast) y = n.squared(y, form_.per_period() * period);
    return same_bytes(challenge, key_.challenge(period, {}, y, message));
  }

 private:
  const Squaring& form_;
  FactoringPublicKey key_;
};

// Modulo a product of safe primes, this has order phi / 2.
Number draw_generator(Expander& expander, const Modulus& n) {
  while (true) {
    Number g = expander.below(n.value());
    if (n.jacobi_symbol(g) == -1 && n.is_unit(n.times(g, g) - 1)) return g;
  }
}

class SquaringScheme : public Scheme {
 public:
  SquaringScheme(std::string spec, const Squaring& form)
      : Scheme({.spec = std::move(spec),
                .periods = form.periods(),
                .security_bits = form.security_bits(),
                .public_key_size = form.public_key_size(),
                .max_signature_size = form.number_size() + form.challenge_size(),
                .max_state_size = form.public_key_size() + form.secret_size(),
                .generation_work = Trapdoor::work(form.modulus_bits, form.prime_kind()) +
                                   static_cast<double>(form.components()) * form.component_work()}),
        form_(form) {}

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    Expander expander(seed);
    const Trapdoor trapdoor(expander, form_.modulus_bits, form_.prime_kind(), meter);
    const Modulus& n = trapdoor.n();
    const Number to_the_end = trapdoor.exponent_of_squarings(form_.squarings_left(0));
    const Number g = form_.fast ? draw_generator(expander, n) : Number();
    Buffer public_key = n.value().buffer(n.size());
    StateWriter secret;
    for (std::size_t i = 0; i < form_.components(); ++i) {
      const Number s =
          form_.fast ? trapdoor.power(g, expander.below(n.value() >> 1)) : expander.below(n.value());
      secret.put(s.secret(n.size()));
      trapdoor.power(s, to_the_end).write(extend(public_key, n.size()));
      meter.add(form_.component_work());
    }
    if (form_.fast) {
      secret.put(g.secret(n.size()));
      secret.put(trapdoor.power(g, to_the_end).secret(n.size()));
    }
    return std::make_unique<SquaringSigner>(form_, public_key, Secret::copy_of(secret.expose()));
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    const Bytes public_key = state.take(form_.public_key_size());
    return std::make_unique<SquaringSigner>(form_, public_key, state.secret(form_.secret_size()));
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<SquaringVerifier>(form_, public_key);
  }

 private:
  Squaring form_;
};

}  // namespace

SchemePtr make_squaring(Arguments& arguments) {
  const Squaring form(arguments);
  if (form.periods() > kMostSquarings / form.per_period()) {
    arguments.refuse("verification time grows with the number of periods, so D must be at most " +
                     std::to_string(std::bit_width(kMostSquarings / form.per_period()) - 1) +
                     "; for more periods use mmm(ed25519)");
  }
  return std::make_shared<SquaringScheme>(arguments.spec(), form);
}

}  // namespace ratchetlog::sign
