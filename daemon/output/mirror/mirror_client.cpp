#include "daemon/output/mirror/mirror_client.hpp"

#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog::output {
namespace {

// A request gets a second more for each of these, so that a large seal gets through a slow link.
constexpr std::size_t kSlowestBytesPerSecond = 8 << 10;

std::string with_advice(const std::string& failure, const MirrorAccess& access) {
  if (access.pin && failure.find("pinned") != std::string::npos)
    return "the mirror's TLS key is not the pinned one; if the mirror was set up anew, join it again";
  if (!access.pin && failure.find("certificate") != std::string::npos)
    return failure + "; if the mirror made its own certificate, use the URL with ?pin= that it prints";
  return failure;
}

}  // namespace

MirrorClient::MirrorClient(MirrorAccess access)
    : access_(std::move(access)),
      http_(access_.tls, access_.pin ? "sha256//" + to_base64(*access_.pin) : "") {}

std::string MirrorClient::post(std::string_view path, const Digest& log, const Digest& secret, Bytes body,
                               const std::atomic<bool>& cancelled) {
  const HttpRequest request{
      .url = access_.url + std::string(path),
      .headers = {"Authorization: Bearer " + to_hex(secret),
                  fmt::format("{}: {}", wire::kLogHeader, to_hex(log)),
                  "Content-Type: application/octet-stream", "Expect:"},
      .body = text_of(body),
      .timeout = kMinute + static_cast<Micros>(body.size() / kSlowestBytesPerSecond) * kSecond};
  HttpAnswer answer;
  try {
    answer = http_.send(request, cancelled);
  } catch (const Error& failure) {
    throw Error("{}", with_advice(failure.what(), access_));
  }
  if (answer.is_success()) return std::move(answer.body);
  const std::string why = fmt::format(
      "HTTP {}: {}", answer.status,
      printable(answer.body.substr(0, std::min<std::size_t>(answer.body.find_first_of("\r\n"), 400))));
  if (answer.status == 401) throw HelloNeeded("{}", why);
  throw Error("{}", why);
}

}  // namespace ratchetlog::output
