// libuv handles with owners. An owner may be destroyed at any time, even inside its own callback,
// and no exception from a callback reaches libuv.
#pragma once

#include <uv.h>

#include <functional>

#include "schema/base/micros.hpp"

namespace ratchetlog {

// The loop's clock, which stands still during a turn.
Micros loop_time(const uv_loop_t* loop);

class Handle {
 public:
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  // Calls `closed` once libuv has let go. Nothing else may be called afterwards.
  void close(std::function<void()> closed);

 protected:
  struct Block;

  Handle() = default;
  ~Handle() { close(nullptr); }

  Block* block_ = nullptr;  // Freed by libuv's close callback, which comes after this object is gone.
};

// Calls back while a descriptor is ready or has failed. Destroy it before closing the descriptor.
class Watch : public Handle {
 public:
  // Starts out watching for input. Throws Error.
  Watch(uv_loop_t* loop, int descriptor, std::function<void()> ready);

  void want_input(bool wanted) { want(UV_READABLE, wanted); }
  void want_output(bool wanted) { want(UV_WRITABLE, wanted); }

 private:
  void want(int event, bool wanted);

  int events_ = 0;
};

// Calls back once for each start.
class Timer : public Handle {
 public:
  Timer(uv_loop_t* loop, std::function<void()> due);

  void start(Micros delay);
  void stop();
  bool running() const;
};

// Calls back in every turn of the loop while it is on, and keeps the loop from sleeping.
class EveryTurn : public Handle {
 public:
  EveryTurn(uv_loop_t* loop, std::function<void()> turn);

  void set(bool on);
};

}  // namespace ratchetlog
