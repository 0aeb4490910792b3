#pragma once

#include <set>

#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {

// The base "spy": a fast and worthless scheme that records what the constructions ask of it.
class Spy : public Scheme {
 public:
  struct Record {
    double generations = 0;
    double signatures = 0;
    double verifications = 0;
    std::set<Digest> used_seeds;  // Of the keys that have signed.
  };

  explicit Spy(std::string name = "spy")
      : Scheme({.spec = std::move(name),
                .security_bits = 128,
                .public_key_size = 32,
                .max_signature_size = 32,
                .max_state_size = 32}) {}

  std::unique_ptr<Signer> generate(Bytes seed, Meter& /*meter*/) const override {
    ++record.generations;
    return std::make_unique<Key>(record, to_digest(seed));
  }
  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    return std::make_unique<Key>(record, state.digest());
  }
  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<Check>(record, to_digest(public_key));
  }

  mutable Record record;

 private:
  struct Key : Signer {
    Key(Record& to, const Digest& from) : record(to), seed(from), key(tagged_hash("spy", from)) {}
    Bytes public_key() const override { return key; }
    void save(StateWriter& state) const override { state.put(seed); }
    void sign(std::uint64_t /*period*/, Bytes message, Signature& out) override {
      ++record.signatures;
      record.used_seeds.insert(seed);
      append(out.bytes, tagged_hash("spy", key, message));
    }

    Record& record;
    Digest seed;
    Digest key;
  };

  struct Check : Verifier {
    Check(Record& to, const Digest& public_key) : record(to), key(public_key) {}
    bool accepts(std::uint64_t /*period*/, Bytes message, Bytes signature) override {
      ++record.verifications;
      return same_bytes(signature, tagged_hash("spy", key, message));
    }

    Record& record;
    Digest key;
  };
};

// A key whose SPEC uses "spy".
struct SpiedKey {
  explicit SpiedKey(const std::string& spec) : key(SigningKey::generate(parse(spec), counting_seed())) {}

  SchemePtr parse(const std::string& spec) const {
    Registry registry;
    registry.add(spy);
    return registry.parse(spec);
  }

  std::shared_ptr<const Spy> spy = std::make_shared<Spy>();
  Spy::Record& record = spy->record;
  SigningKey key;
};

}  // namespace ratchetlog::sign
