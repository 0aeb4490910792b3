#include <sodium/crypto_sign_ed25519.h>

#include "libsign/bench/comparisons.hpp"
#include "libsign/bench/measure.hpp"
#include "libsign/bench/table.hpp"
#include "libsign/core/encoding.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign::bench {
namespace {

// Verification time depends on the signature's bits, so both sides go through many.
using Seals = std::vector<std::pair<Buffer, Buffer>>;  // Message and signature.

Seals signed_by(const std::function<Buffer(Bytes)>& sign) {
  Seals seals;
  for (std::uint64_t number = 0; number < 32; ++number) {
    const Buffer message = joined({big_endian(number), Bytes(kMessage).subspan(8)});
    seals.emplace_back(message, sign(message));
  }
  return seals;
}

void verify_all(const Seals& seals, const std::function<bool(Bytes message, Bytes signature)>& accepts) {
  for (const auto& [message, signature] : seals) {
    if (!accepts(message, signature)) throw Error("an honest signature was rejected");
  }
}

// libsodium with nothing around it.
class PlainEd25519 {
 public:
  PlainEd25519() { generate(); }

  void generate() {
    crypto_sign_ed25519_seed_keypair(public_key_.data(), secret_key_.data(), Digest{}.data());
  }

  Buffer sign(Bytes message) const {
    Buffer signature(crypto_sign_ed25519_BYTES);
    crypto_sign_ed25519_detached(signature.data(), nullptr, message.data(), message.size(),
                                 secret_key_.data());
    return signature;
  }

  bool accepts(Bytes message, Bytes signature) const {
    return crypto_sign_ed25519_verify_detached(signature.data(), message.data(), message.size(),
                                               public_key_.data()) == 0;
  }

 private:
  Digest public_key_{};
  std::array<std::uint8_t, crypto_sign_ed25519_SECRETKEYBYTES> secret_key_{};
};

// In Ed25519 key generations. One timing can catch an interrupt, so an update that seems to set a record is
// repeated from the state before it, in turns with the yardstick.
double slowest_update_until(SigningKey& key, std::uint64_t last_period, PlainEd25519& plain) {
  constexpr int kYardstickCalls = 10;
  const auto yardstick = [&] {
    return seconds_for([&] {
             for (int i = 0; i < kYardstickCalls; ++i) plain.generate();
           }) /
           kYardstickCalls;
  };
  double record = 0;
  double generation = yardstick();
  while (key.period() < last_period) {
    if (key.period() % 4096 == 0)
      show_activity(fmt::format("updating: period {} of {}", key.period(), last_period));
    const Secret before = key.serialise();
    if (seconds_for([&] { key.update(); }) <= record * generation) continue;
    std::vector<double> ratios;
    while (ratios.size() < 9 && (ratios.empty() || std::ranges::min(ratios) > record)) {
      SigningKey again = SigningKey::load(key.scheme(), before.expose());
      generation = yardstick();
      ratios.push_back(seconds_for([&] { again.update(); }) / generation);
    }
    if (ratios.size() == 9) record = std::max(record, median(ratios));
  }
  return record;
}

void add_default_scheme(Table& table, unsigned depth, double seconds_each) {
  SigningKey key = random_key(Registry().parse(kDefaultSpec));
  PlainEd25519 plain;
  const double slowest = slowest_update_until(key, power_of_two(depth) - 1, plain);
  VerifyingKey verifier(key.scheme(), key.public_key());
  const auto sign = [&](Bytes message) { return key.sign(message).bytes; };
  const auto sign_plainly = [&](Bytes message) { return plain.sign(message); };
  const auto accepts = [&](Bytes message, Bytes signature) {
    return verifier.accepts(key.period(), message, signature);
  };
  const auto accepts_plainly = [&](Bytes message, Bytes signature) {
    return plain.accepts(message, signature);
  };
  const Seals seals = signed_by(sign);
  const Seals plain_seals = signed_by(sign_plainly);
  const std::vector<double> seconds =
      time_in_turns({[&] { sign(kMessage); }, [&] { sign_plainly(kMessage); },
                     [&] { verify_all(seals, accepts); }, [&] { verify_all(plain_seals, accepts_plainly); }},
                    seconds_each);
  add_target(table, "mmm(ed25519) signing / Ed25519's", seconds[0] / seconds[1], Bound::kUnder, 1.1);
  add_target(table, "mmm(ed25519) verifying within a period / Ed25519's", seconds[2] / seconds[3],
             Bound::kUnder, 1.1);
  add_target(table, fmt::format("slowest update in 2^{} periods / Ed25519 key generation", depth), slowest,
             Bound::kUnder, 50);
}

// At period 0, where ar is slowest.
std::vector<double> time_sign_and_update(const std::vector<std::string>& specs, double seconds_each) {
  std::vector<Operation> operations;
  for (const std::string& spec : specs) {
    show_activity("generating " + spec);
    const SchemePtr scheme = Registry().parse(spec);
    operations.emplace_back([scheme, state = std::make_shared<Secret>(random_key(scheme).serialise())] {
      SigningKey key = SigningKey::load(scheme, state->expose());
      key.sign(kMessage);
      key.update();
    });
  }
  show_activity("signing and updating");
  return time_in_turns(operations, seconds_each);
}

void add_squaring_schemes(Table& table, double seconds_each) {
  const auto fast =
      time_sign_and_update({"fast-ar(4)", "fast-ar(8)", "fast-ar(12)", "fast-ar(16)"}, seconds_each);
  add_target(table, "fast-ar sign + update, T = 2^4 to 2^16: most / least",
             std::ranges::max(fast) / std::ranges::min(fast), Bound::kUnder, 1.2);
  const auto plain = time_sign_and_update({"ar(4)", "ar(10)"}, seconds_each);
  const double growth = plain[1] / plain[0];
  table.push_back({"ar sign + update: T = 2^10 / T = 2^4", fmt::format("{:.2f}", growth), "grows",
                   growth > 1.2 ? "met" : "MISSED"});
}

}  // namespace

void print_targets(unsigned depth, double seconds_each) {
  Table table{{"ratio", "measured", "target", ""}};
  add_default_scheme(table, depth, seconds_each);
  add_squaring_schemes(table, seconds_each);
  print_table(table);
  fmt::print("\n");
  print_hash_based(std::clamp(depth, 4U, 17U), seconds_each);
}

}  // namespace ratchetlog::sign::bench
