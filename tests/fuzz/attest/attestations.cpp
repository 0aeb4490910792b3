// What a witness answers or a store keeps, and a witness's key.
#include <cstdlib>

#include "schema/base/error.hpp"
#include "schema/log/attest/cosignature.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of(Bytes(data, size));
  if (const auto lines = SignatureLine::parse_all(text)) {
    static const WitnessKey key(NoteKey{.name = "w", .key = {9}}.text());
    std::string again;
    for (SignatureLine line : *lines) {
      again += line.text();
      line.name = key.get().name;
      line.key_id = key.get().id();
      if (key.cosigned("log\n1\nroot\n", line)) std::abort();
    }
    if (again != text) std::abort();
  }
  try {
    const NoteKey key = NoteKey::parse(text);
    if (key.text().size() != text.size()) std::abort();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
