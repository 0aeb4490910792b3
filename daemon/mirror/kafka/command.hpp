// `ratchetlogctl mirror`: runs a mirror that a Kafka consumer group feeds. It can be included without
// librdkafka.
#pragma once

#include "daemon/mirror/arguments.hpp"

namespace ratchetlog::kafka {

// As typed.
struct MirrorArguments {
  std::string brokers;
  std::string topic;
  std::string group = "ratchetlog-mirror";
  std::vector<std::string> properties;
  std::vector<std::string> secret_files;
  std::string flush = "2s";
  bool once = false;
};

// Runs until SIGTERM or SIGINT. Throws Error.
void run_mirror(const mirror::Arguments& common, const MirrorArguments& arguments);

}  // namespace ratchetlog::kafka
