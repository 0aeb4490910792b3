#include "libsign/registry/plugin.hpp"
#include "ratchetlog/sign/sha256.hpp"
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

// Protects nothing, but keeps the contract: the state is the public key and the period, and a signature is
// the hash of both and the message.
constexpr std::size_t kToyStateSize = kSeedSize + 1;

int toy_generate(const std::uint8_t* seed, std::uint8_t* state, std::uint8_t* public_key) {
  std::copy_n(seed, kSeedSize, state);
  std::copy_n(seed, kSeedSize, public_key);
  return 1;
}

Digest toy_hash(const std::uint8_t* key, std::uint64_t period, const std::uint8_t* message,
                std::size_t size) {
  return Sha256().update({key, kSeedSize}).update(big_endian(period)).update({message, size}).finish();
}

int toy_sign(std::uint8_t* state, std::uint64_t /*period*/, std::uint64_t /*index*/,
             const std::uint8_t* message, std::size_t size, std::uint8_t* signature) {
  std::ranges::copy(toy_hash(state, state[kSeedSize], message, size), signature);
  return 1;
}

int toy_verify(const std::uint8_t* key, std::uint64_t period, const std::uint8_t* message, std::size_t size,
               const std::uint8_t* signature) {
  return same_bytes(toy_hash(key, period, message, size), {signature, kDigestSize}) ? 1 : 0;
}

ratchetlog_sign_scheme toy_plugin() {
  return {.version = RATCHETLOG_SIGN_PLUGIN_VERSION,
          .name = "toy",
          .periods = 4,
          .public_key_size = kSeedSize,
          .signature_size = kDigestSize,
          .state_size = kToyStateSize,
          .generate = toy_generate,
          .sign = toy_sign,
          .update = [](auto* state, auto /*period*/) { return ++state[kSeedSize], 1; },
          .verify = toy_verify};
}

}  // namespace

TEST_CASE("a plugin that breaks its contract is refused with the cause") {
  const auto refuses = [](const std::string& cause,
                          const std::function<void(ratchetlog_sign_scheme&)>& spoil) {
    auto plugin = toy_plugin();
    CHECK_NOTHROW(try_plugin(plugin));
    spoil(plugin);
    CHECK_THROWS_WITH(try_plugin(plugin), mentions(cause));
  };
  refuses("different keys from one seed", [](auto& plugin) {
    plugin.generate = [](auto* /*seed*/, auto* state, auto* key) {
      return toy_generate(Secret::random(kSeedSize).expose().data(), state, key);
    };
  });
  refuses("ignores the seed", [](auto& plugin) {
    plugin.generate = [](auto* /*seed*/, auto* state, auto* key) {
      return toy_generate(Digest().data(), state, key);
    };
  });
  refuses("generate() reports",
          [](auto& plugin) { plugin.generate = [](auto*, auto*, auto*) { return 0; }; });
  refuses("public_key_size", [](auto& plugin) { plugin.public_key_size = 16; });
  refuses("signature_size", [](auto& plugin) { plugin.signature_size = 16; });
  refuses("state_size", [](auto& plugin) { plugin.state_size = 16; });
  refuses("rejects what sign() made",
          [](auto& plugin) { plugin.verify = [](auto*, auto, auto*, auto, auto*) { return 0; }; });
  refuses("another message",
          [](auto& plugin) { plugin.verify = [](auto*, auto, auto*, auto, auto*) { return 1; }; });
  refuses("changes the state", [](auto& plugin) {
    plugin.sign = [](auto* state, auto, auto, auto*, auto, auto*) { return ++*state, 1; };
  });
  refuses("in two ways", [](auto& plugin) {
    plugin.signatures_per_period = 2;
    plugin.signature_size = kDigestSize + 1;
    plugin.sign = [](auto* state, auto period, auto index, auto* message, auto size, auto* signature) {
      static std::uint8_t calls = 0;
      signature[kDigestSize] = ++calls;
      return toy_sign(state, period, index, message, size, signature);
    };
  });
  refuses("leaves the old secret", [](auto& plugin) { plugin.update = [](auto*, auto) { return 1; }; });
  refuses("after update()",
          [](auto& plugin) { plugin.update = [](auto* state, auto) { return ++*state, 1; }; });
}

}  // namespace ratchetlog::sign
