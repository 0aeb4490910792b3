#include "daemon/output/forward/send/http_answers.hpp"

#include <algorithm>
#include <ctime>
#include <protozero/pbf_reader.hpp>

#include "schema/base/codecs.hpp"

namespace ratchetlog::forward {

Micros read_retry_after(const std::string& value, Micros now) {
  std::int64_t seconds = parse_count(value).value_or(0);
  if (std::tm date{}; strptime(value.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) != nullptr)
    seconds = timegm(&date) - now / kSecond;
  return std::clamp<std::int64_t>(seconds, 0, kHour / kSecond) * kSecond;
}

PartialSuccess read_partial_success(std::string_view body) {
  using protozero::pbf_wire_type;
  constexpr protozero::pbf_tag_type kPartialSuccess = 1;
  constexpr protozero::pbf_tag_type kRejectedRecords = 1;
  constexpr protozero::pbf_tag_type kErrorMessage = 2;
  try {
    protozero::pbf_reader response(body.data(), body.size());
    if (!response.next(kPartialSuccess, pbf_wire_type::length_delimited)) return {};
    PartialSuccess result;
    for (protozero::pbf_reader partial = response.get_message(); partial.next();) {
      if (partial.tag() == kRejectedRecords && partial.has_wire_type(pbf_wire_type::varint)) {
        result.rejected = std::max<std::int64_t>(partial.get_int64(), 0);
      } else if (partial.tag() == kErrorMessage && partial.has_wire_type(pbf_wire_type::length_delimited)) {
        result.reason = partial.get_string();
      } else {
        partial.skip();
      }
    }
    return result;
  } catch (const protozero::exception&) {
    return {};
  }
}

}  // namespace ratchetlog::forward
