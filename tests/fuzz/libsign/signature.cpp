// Only the true public key, period and signature are accepted together, and no verifier ever throws.
#include <optional>

#include "tests/fuzz/libsign/samples.hpp"

using namespace ratchetlog::sign;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  const Sample& sample = sample_for(data[0]);
  const std::uint64_t period = sample.period ^ data[1];
  const Bytes edits(data + 3, size - 3);
  const bool spoil_key = data[2] % 4 == 0;
  const Buffer public_key = edited(sample.public_key, spoil_key ? edits : Bytes());
  const Buffer signature = edited(sample.signature, spoil_key ? Bytes() : edits);

  std::optional<VerifyingKey> verifier;
  try {
    verifier.emplace(sample.scheme, public_key);
  } catch (const Error&) {
    require(public_key != sample.public_key);
    return 0;
  }
  const bool true_key = public_key == sample.public_key;
  const bool genuine = true_key && period == sample.period && signature == sample.signature;
  require(verifier->accepts(period, {}, signature) == genuine);
  // Again, with a checked chain in its memory.
  require(verifier->accepts(sample.period, {}, sample.signature) == true_key);
  require(verifier->accepts(period, {}, signature) == genuine);
  return 0;
}
