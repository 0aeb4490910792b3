// A daemon: inputs, batcher, sealing thread and control socket, tied together on one event loop.
#pragma once

#include <ratchetlog/sign/registry.hpp>

#include <memory>

#include "daemon/config/config.hpp"
#include "daemon/seal/folder.hpp"

namespace ratchetlog {

class Service {
 public:
  // Call before the process has other threads: it blocks the signals that run() handles.
  // Binds the listeners and starts the log, or throws Error. SIGHUP reads `sources` again, if given.
  Service(FolderLock lock, Config config, std::optional<ConfigSources> sources);
  ~Service();

  // Serves until SIGTERM, SIGINT or request_stop(), then drains and stops the log. Throws Error if it cannot.
  void run();

  // From any thread.
  void request_stop() const;

  std::vector<std::string> listening() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

// The built-in schemes and those of `plugins`. Throws if one cannot be loaded.
sign::Registry registry_with(const std::vector<std::filesystem::path>& plugins);

}  // namespace ratchetlog
