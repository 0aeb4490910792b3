// The daemon's end of the control socket. It accepts only the log's owner and root.
#pragma once

#include <list>
#include <memory>

#include "daemon/control/protocol.hpp"
#include "daemon/net/listening_socket.hpp"
#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog {

class ControlServer {
 public:
  // The answer may come at any later time, even after the client or this server has gone.
  using Handler =
      std::function<void(std::string_view request, const std::function<void(const Outcome&)>& answer)>;

  // Requires the folder's lock, as it replaces a socket that a crash left. Throws Error.
  ControlServer(uv_loop_t* loop, const Folder& folder, RecordSink& sink, Handler handler);
  ~ControlServer();

  void end_uploads(const Outcome& outcome);

 private:
  class Session;

  void admit(Descriptor client);

  uv_loop_t* loop_;
  std::filesystem::path path_;
  RecordSink& sink_;
  Handler handler_;
  ListeningSocket socket_;
  std::list<std::shared_ptr<Session>> sessions_;
};

}  // namespace ratchetlog
