// Opens listening sockets, which never block. An Error names only the cause, so the caller adds the address.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <memory>

#include "daemon/net/address.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog {

// Removes a socket's file when destroyed, unless another has taken its place.
class SocketFile {
 public:
  explicit SocketFile(std::filesystem::path path);
  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

  void set_mode(unsigned mode) const;

 private:
  bool is_ours() const;

  std::filesystem::path path_;
  struct stat created_ {};
};

struct BoundSocket {
  Descriptor descriptor;
  std::uint16_t port = 0;
  std::unique_ptr<SocketFile> file;  // Of a Unix socket that was bound here.
  bool passed = false;               // systemd set it up, and keeps it open across restarts.
};

inline constexpr int kListenBacklog = 8192;

// `type` is SOCK_STREAM, which also listens, or SOCK_DGRAM.
BoundSocket bind_address(const SocketAddress& address, int type, bool ipv6_only);

// A datagram socket that receives credentials. Replaces a socket that a dead process left, and nothing else.
BoundSocket bind_path(const std::filesystem::path& path);

void set_stream_options(const Descriptor& socket);

bool set_option(const Descriptor& socket, int level, int name, int value);

}  // namespace ratchetlog
