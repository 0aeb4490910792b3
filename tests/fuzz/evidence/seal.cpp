#include "schema/log/format/seal.hpp"

#include <cstdlib>

using namespace ratchetlog;

// Read alone, and as the extensions of a valid seal, which random bytes would hardly reach.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(data, size);
  const Buffer extended =
      ByteWriter().bytes(Seal{.period = 9, .kind = SealKind::kClosing}.encode()).bytes(input).take();
  for (const Bytes encoded : {input, Bytes(extended)}) {
    const auto seal = Seal::decode(encoded);
    if (seal && !(seal->well_formed() && std::ranges::equal(seal->encode(), encoded))) std::abort();
  }
  return 0;
}
