#include "daemon/retention/order_list.hpp"

#include <cstdlib>

#include "daemon/retention/search_result.hpp"
#include "schema/base/error.hpp"

using namespace ratchetlog;

// What an officer is given, and what he hands back.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of(Bytes(data, size));
  try {
    SearchResult::parse(text);
  } catch (const Error&) {
  }
  std::string written;
  try {
    written = OrderList::parse(text).text();
  } catch (const Error&) {
    return 0;
  }
  if (OrderList::parse(written).text() != written) std::abort();
  return 0;
}
