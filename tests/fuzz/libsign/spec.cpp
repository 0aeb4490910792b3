// Any text is refused in one printable line, or names a scheme within the limits.
#include "tests/fuzz/libsign/samples.hpp"

using namespace ratchetlog::sign;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  SchemePtr scheme;
  try {
    scheme = Registry().parse(text_of({data, size}));
  } catch (const Error& error) {
    require(std::ranges::all_of(std::string_view(error.what()), [](char c) { return c >= ' ' && c <= '~'; }));
    return 0;
  }
  require(Registry().parse(scheme->spec())->spec() == scheme->spec());
  require(scheme->traits().max_signature_size <= kMaxSignatureSize);
  for (const std::uint64_t period : {std::uint64_t{0}, scheme->periods() / 2, scheme->periods() - 1}) {
    require(scheme->signature_size(period) <= scheme->traits().max_signature_size);
  }
  return 0;
}
