#include "schema/log/attest/checkpoint.hpp"

#include <cstdlib>

#include "schema/base/error.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<Checkpoint> checkpoint;
  try {
    checkpoint = Checkpoint::parse(text_of(Bytes(data, size)));
  } catch (const Error&) {
    return 0;
  }
  if (Checkpoint::parse(checkpoint->text()).seal.hash() != checkpoint->seal.hash()) std::abort();
  return 0;
}
