// Builds a librdkafka configuration from our defaults, the user's properties and secret files, and the
// properties that we must fix so that no message is lost or reordered.
#pragma once

#include <memory>

#include "daemon/config/kafka_config.hpp"
#include "daemon/kafka/library.hpp"

namespace ratchetlog::kafka {

using Properties = std::map<std::string, std::string>;

class ClientSettings {
 public:
  struct Destroy {
    void operator()(rd_kafka_conf_t* conf) const { rd().kafka_conf_destroy(conf); }
  };
  using Conf = std::unique_ptr<rd_kafka_conf_t, Destroy>;

  // Reads the secret files. Throws Error if one is unusable, or if librdkafka refuses a property.
  explicit ClientSettings(KafkaAccess access);

  // The user's properties win over `defaults`. They cannot name those that our promises rest on.
  Conf conf(const Properties& defaults, const Properties& demands) const;

  // For all that librdkafka says, in case it quotes a secret.
  std::string without_secrets(std::string text) const;

 private:
  KafkaAccess access_;
  Properties secrets_;
};

}  // namespace ratchetlog::kafka
