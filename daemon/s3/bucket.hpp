// The three requests that shipping and `fetch` make of an S3 server. Each blocks, and throws Error with a
// text that is safe to print and holds no secret.
#pragma once

#include "daemon/net/http/client.hpp"
#include "daemon/s3/bucket_settings.hpp"
#include "daemon/s3/xml.hpp"
#include "schema/base/bytes.hpp"

namespace ratchetlog::s3 {

// The server has answered, and not with success.
class Refusal : public Error {
 public:
  Refusal(long status, const std::string& text) : Error("{}", text), status_(status) {}
  long status() const { return status_; }

 private:
  long status_;
};

// One thread at a time may use it.
class Bucket {
 public:
  // Throws Error without libcurl.
  explicit Bucket(BucketSettings settings);

  const BucketSettings& settings() const { return settings_; }

  // `name` follows the prefix. It takes s3:PutObject, and with a lock s3:PutObjectRetention.
  void put(const std::string& name, Bytes content, const std::atomic<bool>& cancelled);

  // One page of what is below the prefix. It takes s3:ListBucketVersions.
  VersionPage list(const std::optional<ListPosition>& from, int most, const std::atomic<bool>& cancelled);

  // Requires can_be_asked_for(). `take` gets the pieces, and may throw. It takes s3:GetObjectVersion.
  void get(const Version& version, const std::function<void(std::string_view)>& take,
           const std::atomic<bool>& cancelled);

  // False for a name with "." or ".." in its path, which would lead the request elsewhere.
  [[nodiscard]] static bool can_be_asked_for(const Version& version);

 private:
  HttpAnswer send(HttpRequest request, const std::atomic<bool>& cancelled);

  const BucketSettings settings_;
  CredentialSource credentials_;
  HttpClient client_;
};

}  // namespace ratchetlog::s3
