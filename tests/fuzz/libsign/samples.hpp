// Valid keys and signatures for the fuzzers to spoil, as random bytes would stop at a length check.
#pragma once

#include <cstdlib>

#include "libsign/core/signer.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign {

struct Sample {
  explicit Sample(const char* spec) : scheme(Registry().parse(spec)), period(scheme->periods() / 2) {
    SigningKey key = SigningKey::generate(scheme, Secret(kSeedSize));
    while (key.period() < period) key.update();
    public_key = to_buffer(key.public_key());
    signature = key.sign({}).bytes;
    const Secret state = key.serialise();
    fields = to_buffer(state.expose().subspan(16, state.size() - 16 - kDigestSize));
  }

  SchemePtr scheme;
  std::uint64_t period;
  Buffer public_key;
  Buffer signature;  // Of the empty message.
  Buffer fields;     // The state without its framing, whose checksum would stop every change.
};

inline std::vector<Sample> all_samples() {
  std::vector<Sample> samples;
  for (const char* spec :
       {"mmm(ed25519,4)", "trivial(ecdsa-p256,1)", "krawczyk(dsa-1024,1)", "bmtree(rsa-512,2)",
        "sum(ecdsa-k163,ed25519)", "product(isum(ed25519,2),ar(1,512,64))", "bm(2,512,64)",
        "fast-ar(2,512,64)", "ir(2,512,64)", "ir-opt(3,512,64)", "cardano(2)", "cardano-compact(2)",
        "fmtseq(4,2,1,3)", "isum(fmtseq-tcr(3,3,1,1),1)", "fmtseq-short(4,2,1,3)", "gq(512,64)",
        "mmm-gq(3,512,64)"})
    samples.emplace_back(spec);
  for (const Registry::Entry& entry : Registry().entries()) {
    if (entry.usage == "mldsa44") samples.emplace_back("isum(mldsa44,1)");  // Only if OpenSSL has it.
  }
  return samples;
}

inline const Sample& sample_for(std::uint8_t choice) {
  static const std::vector<Sample> samples = all_samples();
  return samples[choice % samples.size()];
}

// Each three bytes of `edits` are a position and a new value. The position just past the end cuts or extends.
inline Buffer edited(Buffer bytes, Bytes edits) {
  for (; edits.size() >= 3; edits = edits.subspan(3)) {
    const std::size_t position = (std::size_t{edits[0]} << 8 | edits[1]) % (bytes.size() + 1);
    if (position < bytes.size()) {
      bytes[position] = edits[2];
    } else {
      bytes.resize(bytes.size() * edits[2] / 128);
    }
  }
  return bytes;
}

inline void require(bool condition) {
  if (!condition) std::abort();
}

}  // namespace ratchetlog::sign
