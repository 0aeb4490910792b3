// What an authority answers, and the token that a store keeps of it.
#include "schema/log/attest/time_stamp.hpp"

#include <cstdlib>

#include "schema/base/error.hpp"
#include "schema/files/load.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // The seeds are this root's stamps of a zero hash, with nonce 7.
  static const TsaRoots roots = load_tsa_roots(RATCHETLOG_FUZZ_ROOT);
  std::optional<TimeStamp> stamp = TimeStamp::from_token({data, size});
  try {
    if (!stamp) stamp = TimeStamp::from_reply({data, size}, Digest{}, 7);
  } catch (const Error&) {
    return 0;
  }
  if (!stamp->fault_under(roots) && stamp->imprint() != Digest{}) std::abort();
  return 0;
}
