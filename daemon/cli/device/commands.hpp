// What ratchetlog-device does. Each call throws Error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ratchetlog::device {

// With either, the last message is signed and kept, and the next run will send it: do not hand it over again.
inline constexpr int kExitPending = 75;
inline constexpr int kExitRefused = 77;

// All was taken, but for some request there is only an unsigned claim that it was stored.
inline constexpr int kExitUnproven = 76;

// As typed.
struct Options {
  std::string state;
  std::string name;
  std::optional<std::string> key;
  std::optional<std::string> log;
  std::string server;
  std::string timeout = "30s";
  std::optional<std::string> keep;
  std::string priority = "user.notice";
  std::string tag = "-";
  bool raw = false;
  bool json = false;
  std::vector<std::string> words;
};

void run_init(const Options& options);
void run_status(const Options& options);

// Both return the exit code.
int run_send(const Options& options);
int run_flush(const Options& options);

}  // namespace ratchetlog::device
