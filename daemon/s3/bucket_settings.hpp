// Where a bucket is and how to reach it, from an s3:// URL, its options and AWS's environment variables.
#pragma once

#include "daemon/config/destination_config.hpp"
#include "daemon/s3/credentials.hpp"

namespace ratchetlog::s3 {

struct ObjectLock {
  std::string mode;  // As S3 spells it.
  Micros period = 0;
};

struct BucketSettings {
  std::string name;
  std::string prefix;  // Empty, or with a slash at its end.
  std::string region;
  std::string endpoint;  // Empty for Amazon's own.
  TlsClientSettings tls;
  CredentialSettings credentials;
  std::optional<ObjectLock> lock;
  Micros timeout = 5 * kMinute;

  // Contacts nobody. Throws Error.
  static BucketSettings read(const DestinationUrl& url);

  // "BUCKET/PREFIX"
  std::string place() const;

  // What an object's path is appended to, after a slash.
  std::string http_url() const;
};

}  // namespace ratchetlog::s3
