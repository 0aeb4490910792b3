// Any bytes as a key file, a public key, a signature or a passphrase are used or refused with an Error.
#include <cstdlib>

#include "libsign/files/key_format.hpp"
#include "libsign/files/text.hpp"
#include "ratchetlog/sign/document_key.hpp"

using namespace ratchetlog::sign;

namespace {

template <typename Work>
void may_refuse(Work work) {
  try {
    work();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): any other failure is a finding.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string public_key =
      DocumentKey::generate(Registry().parse("isum(ed25519,2)")).public_key();
  const Bytes bytes(data, size);
  if (as_typed(bytes).size() > 2 * size) std::abort();
  may_refuse([&] { KeyFileFields::parse(bytes).open(nullptr, Registry()); });
  may_refuse([&] { static_cast<void>(verify_document(text_of(bytes), {}, "", {})); });
  may_refuse([&] {
    if (verify_document(public_key, {}, text_of(bytes), {}).accepted()) std::abort();
  });
  return 0;
}
