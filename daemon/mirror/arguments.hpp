// What `ratchetlogctl mirror` is told, whatever feeds it.
#pragma once

#include <string>
#include <vector>

#include "daemon/config/assignment.hpp"
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::mirror {

// As typed.
struct Arguments {
  std::string keys;
  std::string out;
  std::string metrics_file;
  std::string grace = "1min";
  std::string max_silence = "1d";
  std::string buffer = "64MiB";
  std::vector<std::string> plugins;
  KeepingArguments keeping;

  // Both throw Error.
  Mirror::Options options() const;
  sign::Registry registry() const;
};

// For reading an option's value, with errors that name it.
Assignment typed(const char* option, const std::string& value);
Assignment typed(const char* option, const std::vector<std::string>& values);

void warn_on_stderr(const std::string& line);

}  // namespace ratchetlog::mirror
