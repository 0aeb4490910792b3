#include "daemon/mirror/keep/options.hpp"

#include "daemon/config/assignment.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::mirror {
namespace {

std::optional<Micros> duration_or_never(const char* option, const std::string& value) {
  const Assignment given{.origin = "mirror", .key = option, .value = value};
  return given.is_unlimited() ? std::nullopt : std::optional(given.duration(kSecond, 36525 * kDay));
}

}  // namespace

KeepingOptions KeepingOptions::of(const KeepingArguments& arguments) {
  KeepingOptions options{duration_or_never("--pack-after", arguments.pack_after),
                         duration_or_never("--retention", arguments.retention),
                         arguments.ignores_pinned_retention};
  if (options.retention && !options.pack_after)
    throw Error("--retention: only segments expire, so it cannot go with --pack-after never");
  for (const std::string& text : arguments.accepted) {
    const std::optional<Digest> hash = digest_from_hex(text);
    if (!hash) throw Error("--accept: '{}' is not a seal's hash of 64 hex digits", text);
    options.accepted.insert(*hash);
  }
  return options;
}

}  // namespace ratchetlog::mirror
