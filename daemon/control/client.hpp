// ratchetlogctl's end of the control socket. Every call throws Error, in the daemon's words if it has any.
#pragma once

#include "daemon/control/protocol.hpp"

namespace ratchetlog {

// How long a daemon may show no sign of life. A request that it is working on may take longer.
inline constexpr Micros kDaemonTimeout = 20 * kSecond;

// Sends one request to the folder's running daemon, and waits for the text of its answer.
std::string ask_daemon(const Folder& folder, std::string_view request, Micros timeout = kDaemonTimeout);

// Whether a daemon takes requests now.
bool daemon_is_listening(const Folder& folder);

// Has the folder's running daemon seal records, under the transport `file` and its own time.
class RecordUpload {
 public:
  explicit RecordUpload(Folder folder);

  // Blocks while the daemon has no room.
  void add(const Record& record);

  // Returns when every record is durable.
  void finish();

 private:
  void send_pending();

  Folder folder_;
  Descriptor socket_;
  ByteWriter pending_;
};

}  // namespace ratchetlog
