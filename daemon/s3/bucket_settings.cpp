#include "daemon/s3/bucket_settings.hpp"

#include <strings.h>

#include <algorithm>
#include <cctype>

#include "daemon/config/listener_url.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog::s3 {
namespace {

// With the rest of an object's name, it must stay within S3's 1,024 bytes.
constexpr std::size_t kMaxPrefix = 512;

bool is_plain_word(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || marks.find(each) != std::string_view::npos;
  });
}

// The option, or else the first of the variables that is set.
std::optional<Assignment> option_or_variable(const DestinationUrl& url, std::string_view option,
                                             std::initializer_list<const char*> variables) {
  if (const Assignment* given = url.option(option)) return *given;
  for (const char* name : variables) {
    if (std::string value = variable(name); !value.empty())
      return Assignment{.origin = "the environment", .key = name, .value = std::move(value)};
  }
  return std::nullopt;
}

void read_place(const DestinationUrl& url, BucketSettings& settings) {
  const std::size_t slash = std::min(url.address.find('/'), url.address.size());
  settings.name = url.address.substr(0, slash);
  if (!is_plain_word(settings.name, ".-_") || settings.name.starts_with('.'))
    url.url.reject("s3:// is followed by a bucket's name; give a server as the option `endpoint`");
  for (const std::filesystem::path& part : std::filesystem::path(percent_decode(url.address.substr(slash)))) {
    if (part == "." || part == "..") url.url.reject("a prefix cannot have . or .. in its path");
    if (!part.empty() && !part.has_root_directory()) settings.prefix += part.string() + "/";
  }
  if (settings.prefix.size() > kMaxPrefix || printable(settings.prefix) != settings.prefix)
    url.url.reject(fmt::format("a prefix is up to {} bytes of printable text", kMaxPrefix));
}

// The messages quote nothing, as a wrong value may hold a password.
std::string read_endpoint(const Assignment& given) {
  std::string endpoint = given.text();
  while (endpoint.ends_with('/')) endpoint.pop_back();
  if (!endpoint.starts_with("https://") && !endpoint.starts_with("http://"))
    given.reject("an endpoint starts with https:// or http://");
  if (!is_plain_word(endpoint, ".-_:/[]~"))
    given.reject("an endpoint is a host, a port and a path, with no user, password or options");
  return endpoint;
}

std::optional<ObjectLock> read_lock(const DestinationUrl& url) {
  const Assignment* mode = url.option("lock");
  const Assignment* period = url.option("lock_for");
  if (mode == nullptr && period == nullptr) return std::nullopt;
  if (mode == nullptr || period == nullptr)
    url.url.reject("give both `lock` and `lock_for`, as in lock=compliance&lock_for=400d, or neither");
  for (const char* name : {"COMPLIANCE", "GOVERNANCE"}) {
    if (strcasecmp(mode->text().c_str(), name) == 0)
      return ObjectLock{name, period->duration(kMinute, 36'500 * kDay)};
  }
  mode->reject("must be compliance or governance");
}

CredentialSettings read_credential_settings(const DestinationUrl& url) {
  CredentialSettings settings;
  if (const Assignment* file = url.option("credentials")) settings.file = file->readable_file();
  if (const Assignment* profile = url.option("profile")) settings.profile = profile->text();
  const Assignment* command = url.option("credentials_command");
  if (command == nullptr) return settings;
  if (!settings.file.empty() || !settings.profile.empty())
    command->reject("does not go with `credentials` or `profile`");
  if (command->shape != Assignment::Shape::kList) settings.command = {"/bin/sh", "-c"};
  for (const Assignment& word : command->items()) settings.command.push_back(word.text());
  if (settings.command.empty()) command->reject("is empty");
  return settings;
}

}  // namespace

BucketSettings BucketSettings::read(const DestinationUrl& url) {
  url.allow_only({"region", "endpoint", "ca", "cert", "key", "credentials", "profile", "credentials_command",
                  "lock", "lock_for", "hold", "timeout"});
  BucketSettings settings{.region = "us-east-1",
                          .tls = url.tls(),
                          .credentials = read_credential_settings(url),
                          .lock = read_lock(url)};
  read_place(url, settings);
  if (const auto region = option_or_variable(url, "region", {"AWS_REGION", "AWS_DEFAULT_REGION"})) {
    if (!is_plain_word(region->text(), "-_")) region->reject("is not a region's name, such as eu-west-1");
    settings.region = region->text();
  }
  if (const auto given = option_or_variable(url, "endpoint", {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}))
    settings.endpoint = read_endpoint(*given);
  if (const auto ca = option_or_variable(url, "ca", {"AWS_CA_BUNDLE"})) settings.tls.ca = ca->path();
  if (const Assignment* timeout = url.option("timeout"))
    settings.timeout = timeout->duration(100 * kMillisecond, kDay);
  return settings;
}

std::string BucketSettings::place() const {
  const std::string path = name + "/" + prefix;
  return path.substr(0, path.size() - 1);
}

std::string BucketSettings::http_url() const {
  if (!endpoint.empty()) return endpoint + "/" + name;
  const std::string host =
      fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificates cover only one further label.
  return is_plain_word(name, "-") ? fmt::format("https://{}.{}", name, host)
                                  : fmt::format("https://{}/{}", host, name);
}

}  // namespace ratchetlog::s3
