// Answers one question of the page in a process of its own. So searches share no key and no lock on a live
// store, each can be cancelled at once, and the server outlives whatever a hostile store does to one.
#pragma once

#include <sys/types.h>

#include <optional>

#include "daemon/net/handles.hpp"
#include "daemon/net/http/server.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog::serve {

class Job {
 public:
  // Forks, so the caller must have only one thread. `work` runs in the child, and writes its answer to
  // standard output. `on_over` is to destroy this: all was collected, or the page has stopped asking.
  Job(uv_loop_t* loop, const std::function<void()>& work, std::function<void()> on_over);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();  // Kills the child.

  // Responds with what was written since the last call, as soon as there is any, or else after a second.
  // The status is 202 while more is to come, and then 200.
  void collect(HttpServer::Respond respond);

 private:
  void read_output();
  void note_exit();
  void hand_over();

  std::function<void()> on_over_;
  pid_t child_ = 0;  // 0 once it has ended.
  Descriptor pipe_;
  std::optional<Watch> watch_;
  Timer timer_;
  std::string output_;
  HttpServer::Respond waiting_;
};

}  // namespace ratchetlog::serve
