// Lets a command that writes work the same whether or not a daemon is running.
#pragma once

#include <functional>
#include <vector>

#include "daemon/seal/folder.hpp"

namespace ratchetlog {

// The log that a command works on.
struct Target {
  Folder folder{"/var/lib/ratchetlog"};
  std::vector<std::filesystem::path> plugins;
};

// Runs `work` while a daemon answers on the folder's control socket. If none is running, this process is
// one for the duration, without listeners, and goes through the same start and stop.
void with_daemon(const Target& target, const std::function<void()>& work);

// The same, for a caller that holds the lock already.
void with_own_daemon(FolderLock lock, const Target& target, const std::function<void()>& work);

}  // namespace ratchetlog
