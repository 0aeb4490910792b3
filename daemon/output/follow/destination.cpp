#include "daemon/output/follow/destination.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"

namespace ratchetlog::output {

Destination::Description Destination::Description::of_url(std::string_view kind, std::string label,
                                                          std::string error_event,
                                                          const DestinationUrl& url) {
  const std::string target = url.text();
  Description about{
      .key = fmt::format("{}-{:.12}", kind, to_hex(sign::Sha256().update(bytes_of(target)).finish())),
      .label = std::move(label),
      .error_event = std::move(error_event),
      .target_kind = std::string(kind),
      .target = target,
      .max_hold = 7 * kDay};
  if (const Assignment* hold = url.option("hold"))
    about.max_hold = hold->is_unlimited() ? std::nullopt : std::optional(hold->duration(0, 36525 * kDay));
  return about;
}

}  // namespace ratchetlog::output
