// Owns a libuv loop, and closes it after its last handles.
#pragma once

#include <uv.h>

#include "schema/base/error.hpp"

namespace ratchetlog {

// Declare it before every owner of a handle: its end gives their close callbacks a last turn.
class EventLoop {
 public:
  EventLoop() {
    if (const int result = uv_loop_init(&loop_); result != 0)
      throw Error("cannot start the event loop: {}", uv_strerror(result));
  }
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop() {
    uv_run(&loop_, UV_RUN_NOWAIT);
    uv_loop_close(&loop_);
  }

  uv_loop_t* get() { return &loop_; }

 private:
  uv_loop_t loop_{};
};

}  // namespace ratchetlog
