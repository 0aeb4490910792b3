// `ratchetlogctl mirror`: runs a mirror that a Kafka consumer group feeds. It can be included without
// librdkafka.
#pragma once

#include <string>
#include <vector>

namespace ratchetlog::kafka {

// As typed.
struct MirrorArguments {
  std::string brokers;
  std::string topic;
  std::string keys;
  std::string out;
  std::string group = "ratchetlog-mirror";
  std::vector<std::string> properties;
  std::vector<std::string> secret_files;
  std::string metrics_file;
  std::string grace = "1min";
  std::string max_silence = "1d";
  std::string flush = "2s";
  std::string buffer = "64MiB";
  std::vector<std::string> plugins;
  bool once = false;
};

// Runs until SIGTERM or SIGINT. Throws Error.
void run_mirror(const MirrorArguments& arguments);

}  // namespace ratchetlog::kafka
