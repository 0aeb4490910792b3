#include "daemon/kafka/settings.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "schema/base/saved_text.hpp"

namespace ratchetlog::kafka {
namespace {

constexpr std::size_t kMaxSecretFile = 1 << 20;

// With their aliases. Another value could lose, reorder or misplace messages.
constexpr std::array<std::string_view, 18> kReservedProperties{"acks",
                                                               "request.required.acks",
                                                               "bootstrap.servers",
                                                               "metadata.broker.list",
                                                               "enable.auto.commit",
                                                               "auto.commit.enable",
                                                               "enable.auto.offset.store",
                                                               "enable.partition.eof",
                                                               "enable.idempotence",
                                                               "enable.gapless.guarantee",
                                                               "group.id",
                                                               "log.queue",
                                                               "message.max.bytes",
                                                               "message.timeout.ms",
                                                               "delivery.timeout.ms",
                                                               "delivery.report.only.error",
                                                               "partitioner",
                                                               "transactional.id"};

// Only what an editor adds is removed: blanks may be part of a password.
std::string read_secret(const std::string& name, const std::filesystem::path& file) {
  std::string text;
  try {
    text = read_small_file(file, kMaxSecretFile);
  } catch (const Error& error) {
    // The name goes unquoted, as it may be the secret itself, typed where its file belongs.
    const std::string_view cause = std::string_view(error.what()).substr(file.string().size());
    throw Error("the secret file for Kafka's {}{}", name, cause);
  }
  text = as_utf8(text).value_or("");
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (text.empty() || text.find('\0') != std::string::npos)
    throw Error("{}: holds no text for Kafka's {}", file.string(), name);
  return text;
}

}  // namespace

ClientSettings::ClientSettings(KafkaAccess access) : access_(std::move(access)) {
  for (const auto& [name, file] : access_.secret_files) secrets_[name] = read_secret(name, file);
  for (const Properties* given : {&access_.properties, &secrets_}) {
    for (const auto& [name, value] : *given) {
      const std::string_view bare = std::string_view(name).substr(name.starts_with("topic.") ? 6 : 0);
      if (std::ranges::count(kReservedProperties, bare) > 0)
        throw Error("Kafka's {} cannot be given as a property: ratchetlog sets it", name);
    }
  }
  conf({}, {});
}

ClientSettings::Conf ClientSettings::conf(const Properties& defaults, const Properties& demands) const {
  std::string brokers;
  for (const std::string& broker : access_.brokers) brokers += (brokers.empty() ? "" : ",") + broker;
  const Properties common{
      {"bootstrap.servers", brokers}, {"client.id", "ratchetlog"},       {"log.queue", "true"},
      {"log.thread.name", "false"},   {"log.connection.close", "false"}, {"socket.keepalive.enable", "true"}};
  // Before 2.0, librdkafka takes any host's certificate for the broker's. A build without TLS lacks the
  // property.
  Properties optional = defaults;
  optional.emplace("ssl.endpoint.identification.algorithm", "https");

  Conf conf(rd().kafka_conf_new());
  std::array<char, 512> cause{};
  for (const Properties* layer :
       {&common, &std::as_const(optional), &access_.properties, &secrets_, &demands}) {
    for (const auto& [name, value] : *layer) {
      const auto result =
          rd().kafka_conf_set(conf.get(), name.c_str(), value.c_str(), cause.data(), cause.size());
      // A default may be newer than the library.
      if (result == RD_KAFKA_CONF_OK || layer == &optional) continue;
      const bool may_quote_secret = layer == &secrets_ && result != RD_KAFKA_CONF_UNKNOWN;
      throw Error("Kafka's {}: {}", name,
                  may_quote_secret ? "librdkafka refuses the file's text" : cause.data());
    }
  }
  return conf;
}

std::string ClientSettings::without_secrets(std::string text) const {
  constexpr std::string_view kMask = "[secret]";
  for (const auto& [name, secret] : secrets_) {
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += kMask.size())
      text.replace(at, secret.size(), kMask);
  }
  return text;
}

}  // namespace ratchetlog::kafka
