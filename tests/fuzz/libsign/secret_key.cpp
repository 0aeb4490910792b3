// A damaged state is refused or is usable; it never takes the signer out of bounds.
#include "tests/fuzz/libsign/samples.hpp"

using namespace ratchetlog::sign;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const Sample& sample = sample_for(data[0]);
  const Scheme& scheme = *sample.scheme;
  const Buffer fields = edited(sample.fields, Bytes(data + 2, size - 2));
  std::uint64_t period = (sample.period + data[1]) % scheme.periods();
  try {
    StateReader reader(fields);
    const auto signer = scheme.load(reader, period);
    if (period + 1 < scheme.periods()) signer->update(++period);
    if (signer->signatures_left() == 0) return 0;
    Signature signature;
    signer->sign(period, Digest{}, signature);
    require(signature.bytes.size() == scheme.signature_size(period));
    StateWriter saved;
    signer->save(saved);
  } catch (const Error&) {
    require(fields != sample.fields || data[1] != 0);
  }
  return 0;
}
