// Tries a plugin with throwaway keys. A scheme that breaks its contract would otherwise sign things that can
// never be verified, or verify anything. Passing says nothing of the scheme's strength.
#include <algorithm>

#include "libsign/core/hash.hpp"
#include "libsign/registry/plugin.hpp"
#include "ratchetlog/sign/error.hpp"

namespace ratchetlog::sign {
namespace {

void require_of_plugin(bool holds, const std::string& fault) {
  if (!holds) throw Error("it failed its test: " + fault);
}

// Zeros for the plugin to write to, and after them a pattern that it must leave alone.
class TrialBuffer {
 public:
  explicit TrialBuffer(std::size_t size) : bytes_(size) { bytes_.resize(size + kMargin, kPattern); }

  std::uint8_t* data() { return bytes_.data(); }
  const std::uint8_t* data() const { return bytes_.data(); }
  bool operator==(const TrialBuffer&) const = default;

  void invert() {
    for (std::uint8_t& byte : std::span(bytes_).first(bytes_.size() - kMargin)) byte ^= 0xff;
  }

  void require_size_kept(const std::string& size) const {
    require_of_plugin(std::ranges::count(Bytes(bytes_).last(kMargin), kPattern) == std::ptrdiff_t{kMargin},
                      "it writes more than its " + size);
  }

 private:
  static constexpr std::size_t kMargin = 4096;
  static constexpr std::uint8_t kPattern = 0xa5;
  Buffer bytes_;
};

class TrialKey {
 public:
  TrialKey(const ratchetlog_sign_scheme& plugin, std::uint64_t number)
      : plugin_(plugin), state_(plugin.state_size), public_key_(plugin.public_key_size) {
    const Digest seed = tagged_hash("trial seed", number);
    require_of_plugin(plugin.generate(seed.data(), state_.data(), public_key_.data()) == 1,
                      "generate() reports a failure");
    state_.require_size_kept("state_size");
    public_key_.require_size_kept("public_key_size");
  }

  const TrialBuffer& public_key() const { return public_key_; }

  // Moves the state, as saving and loading it does.
  void relocate() {
    left_behind_ = std::exchange(state_, TrialBuffer(state_));
    left_behind_.invert();
  }

  TrialBuffer sign(std::uint64_t period, std::uint64_t index, const Digest& message) {
    const TrialBuffer before = state_;
    TrialBuffer signature(plugin_.signature_size);
    require_of_plugin(
        plugin_.sign(state_.data(), period, index, message.data(), message.size(), signature.data()) == 1,
        "sign() reports a failure");
    signature.require_size_kept("signature_size");
    require_of_plugin(plugin_.signatures_per_period != 0 || state_ == before,
                      "sign() changes the state, but signatures_per_period is 0");
    return signature;
  }

  void update(std::uint64_t period) {
    const TrialBuffer before = state_;
    require_of_plugin(plugin_.update(state_.data(), period) == 1, "update() reports a failure");
    state_.require_size_kept("state_size");
    require_of_plugin(state_ != before, "update() leaves the old secret as it is");
  }

  bool accepts(std::uint64_t period, const Digest& message, const TrialBuffer& signature) const {
    return plugin_.verify(public_key_.data(), period, message.data(), message.size(), signature.data()) == 1;
  }

 private:
  const ratchetlog_sign_scheme& plugin_;
  TrialBuffer state_;
  TrialBuffer left_behind_{0};
  TrialBuffer public_key_;
};

}  // namespace

void try_plugin(const ratchetlog_sign_scheme& plugin) {
  TrialKey key(plugin, 0);
  TrialKey twin(plugin, 0);
  const TrialKey other(plugin, 1);
  require_of_plugin(key.public_key() == twin.public_key(),
                    "generate() makes different keys from one seed, and must depend on the seed alone");
  require_of_plugin(key.public_key() != other.public_key(),
                    "generate() ignores the seed, and makes the same key from any");

  const Digest message = tagged_hash("trial message");
  Digest changed = message;
  changed.back() ^= 1;
  const TrialBuffer signature = key.sign(0, 0, message);
  require_of_plugin(key.accepts(0, message, signature), "verify() rejects what sign() made");
  require_of_plugin(!key.accepts(0, changed, signature), "verify() accepts a signature for another message");
  require_of_plugin(!other.accepts(0, message, signature), "verify() accepts the signature of another key");
  TrialBuffer spoilt = signature;
  spoilt.invert();
  require_of_plugin(!key.accepts(0, message, spoilt), "verify() accepts a changed signature");

  twin.relocate();
  const TrialBuffer again = twin.sign(0, 0, message);
  require_of_plugin(key.accepts(0, message, again),
                    "a copy of the state cannot sign; does it hold a pointer?");
  const bool is_limited = plugin.signatures_per_period != 0;
  require_of_plugin(!is_limited || again == signature, "one one-time key signs one message in two ways");
  if (plugin.signatures_per_period != 1) {
    require_of_plugin(key.accepts(0, changed, key.sign(0, is_limited ? 1 : 0, changed)),
                      "verify() rejects a period's second signature");
  }

  if (plugin.periods == 1) return;
  key.update(1);
  require_of_plugin(key.accepts(1, message, key.sign(1, 0, message)),
                    "verify() rejects what sign() made after update()");
}

}  // namespace ratchetlog::sign
