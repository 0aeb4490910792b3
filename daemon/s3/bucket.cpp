#include "daemon/s3/bucket.hpp"

#include <openssl/evp.h>
#include <openssl/md5.h>

#include <array>
#include <cctype>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::s3 {
namespace {

// A page has up to 1,000 names of 1,024 bytes, and each byte may be escaped.
constexpr std::size_t kMaxListing = 16 << 20;
constexpr std::size_t kMaxRefusal = 64 << 10;
constexpr std::size_t kMaxRefusalShown = 300;

// libcurl signs a URL as it is, so it must already be in Signature Version 4's canonical form: with these
// escapes, and with its query sorted.
std::string canonical(std::string_view text, std::string_view also_plain = "") {
  std::string escaped;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                          std::string_view("-._~").find(each) != std::string_view::npos ||
                          also_plain.find(each) != std::string_view::npos;
    escaped += is_plain ? std::string(1, each) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

// Only a checksum, which S3 requires of a locked object. So it may come from outside a FIPS module.
std::string md5_in_base64(Bytes content) {
  std::array<std::uint8_t, MD5_DIGEST_LENGTH> digest{};
  if (EVP_Q_digest(nullptr, "MD5", "-fips", content.data(), content.size(), digest.data(), nullptr) != 1)
    throw Error("OpenSSL lacks MD5, which S3 needs for Content-MD5");
  return to_base64(digest);
}

std::string describe_refusal(const HttpAnswer& answer, const Credentials& credentials) {
  std::string cause = parse_error(answer.body);
  for (const std::string* secret : {&credentials.secret, &credentials.session_token}) {
    if (!secret->empty() && cause.find(*secret) != std::string::npos)
      cause = "an answer that repeats the credentials";
  }
  const auto region = answer.headers.find("x-amz-bucket-region");
  cause.resize(std::min(cause.size(), kMaxRefusalShown));
  if (region != answer.headers.end() && answer.status != 403 && answer.status < 404)
    cause += fmt::format(" (the bucket's region is {})", region->second.substr(0, 64));
  return fmt::format("HTTP {}{}{}", answer.status, cause.empty() ? "" : " ", printable(cause));
}

}  // namespace

Bucket::Bucket(BucketSettings settings)
    : settings_(std::move(settings)), credentials_(settings_.credentials), client_(settings_.tls) {}

HttpAnswer Bucket::send(HttpRequest request, const std::atomic<bool>& cancelled) {
  const Credentials credentials = credentials_.get(cancelled);
  request.timeout = settings_.timeout;
  request.aws = AwsSigning{settings_.region, "s3", credentials.key_id, credentials.secret};
  request.headers.push_back("x-amz-content-sha256: " +
                            to_hex(sign::Sha256().update(bytes_of(request.body)).finish()));
  if (!credentials.session_token.empty())
    request.headers.push_back("x-amz-security-token: " + credentials.session_token);
  HttpAnswer answer = client_.send(request, cancelled);
  if (answer.is_success()) return answer;
  if (answer.status == 400 || answer.status == 401 || answer.status == 403) credentials_.forget();
  throw Refusal(answer.status, describe_refusal(answer, credentials));
}

void Bucket::put(const std::string& name, Bytes content, const std::atomic<bool>& cancelled) {
  HttpRequest request{
      .method = "PUT",
      .url = settings_.http_url() + "/" + canonical(settings_.prefix + name, "/"),
      .headers = {"Content-MD5: " + md5_in_base64(content), "Content-Type: application/octet-stream"},
      .body = text_of(content)};
  if (const std::optional<ObjectLock>& lock = settings_.lock) {
    const std::string until = format_instant(Clock().wall() + lock->period + kSecond);
    request.headers.push_back("x-amz-object-lock-mode: " + lock->mode);
    request.headers.push_back("x-amz-object-lock-retain-until-date: " + until.substr(0, until.find('.')) +
                              "Z");
  }
  send(std::move(request), cancelled);
}

VersionPage Bucket::list(const std::optional<ListPosition>& from, int most,
                         const std::atomic<bool>& cancelled) {
  std::string query = "encoding-type=url";
  if (from) query += "&key-marker=" + canonical(from->key);
  query += fmt::format("&max-keys={}&prefix={}", most, canonical(settings_.prefix));
  if (from && !from->version.empty()) query += "&version-id-marker=" + canonical(from->version);
  const HttpAnswer answer = send(
      {.method = "GET", .url = settings_.http_url() + "/?" + query + "&versions=", .max_answer = kMaxListing},
      cancelled);
  VersionPage page = parse_version_page(answer.body);
  if (page.next && page.next == from) throw Error("the listing does not move on");
  return page;
}

void Bucket::get(const Version& version, const std::function<void(std::string_view)>& take,
                 const std::atomic<bool>& cancelled) {
  send({.method = "GET",
        .url = fmt::format("{}/{}?versionId={}", settings_.http_url(), canonical(version.key, "/"),
                           canonical(version.id)),
        .max_answer = std::max<std::size_t>(version.size, kMaxRefusal),
        .take_body = take},
       cancelled);
}

bool Bucket::can_be_asked_for(const Version& version) {
  const std::string path = "/" + version.key + "/";
  return path.find("/./") == std::string::npos && path.find("/../") == std::string::npos;
}

}  // namespace ratchetlog::s3
