// An enrolment or a device's line is refused, or else reads back the same from what is written for it.
#include <cstdlib>

#include "schema/base/error.hpp"
#include "schema/log/device/device.hpp"
#include "schema/log/device/enrolment.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  const std::string_view input = text_of({data, size});
  if (const auto device = Device::parse(input)) {
    const auto again = Device::parse(device->line());
    if (!again || again->line() != device->line()) std::abort();
  }
  std::string written;
  try {
    written = Enrolment::parse(input).text();
  } catch (const Error&) {
    return 0;
  }
  if (Enrolment::parse(written).text() != written) std::abort();
  return 0;
}
