#include "daemon/net/handles.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

#include <cerrno>
#include "schema/base/error.hpp"

namespace ratchetlog {

struct Handle::Block {
  union {
    uv_handle_t any;
    uv_poll_t poll;
    uv_timer_t timer;
    uv_idle_t idle;
  };
  std::function<void()> callback;
  std::function<void()> closed;

  static Block* make(std::function<void()> callback) {
    auto* block = new Block{};
    block->any.data = block;
    block->callback = std::move(callback);
    return block;
  }

  static void call(const std::function<void()>& function) noexcept {
    try {
      if (function) function();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    }
  }

  template <typename UvHandle, typename... Ignored>
  static void fire(UvHandle* handle, Ignored... /*details*/) {
    call(static_cast<Block*>(handle->data)->callback);
  }
};

Micros loop_time(const uv_loop_t* loop) { return static_cast<Micros>(uv_now(loop)) * kMillisecond; }

void Handle::close(std::function<void()> closed) {
  if (block_ == nullptr) return;
  block_->closed = std::move(closed);
  uv_close(&std::exchange(block_, nullptr)->any, [](uv_handle_t* handle) {
    const std::unique_ptr<Block> block(static_cast<Block*>(handle->data));
    Block::call(block->closed);
  });
}

Watch::Watch(uv_loop_t* loop, int descriptor, std::function<void()> ready) {
  std::unique_ptr<Block> block(Block::make(std::move(ready)));
  if (const int status = uv_poll_init(loop, &block->poll, descriptor); status != 0) {
    throw Error("cannot watch a socket: {}", uv_strerror(status));
  }
  block_ = block.release();
  want_input(true);
}

void Watch::want(int event, bool wanted) {
  const int events = wanted ? events_ | event : events_ & ~event;
  // libuv stops the handle by itself when the socket fails, though input may still be queued.
  if (events == events_ && (events == 0 || uv_is_active(&block_->any) != 0)) return;
  events_ = events;
  uv_poll_start(&block_->poll, events, Block::fire);
}

Timer::Timer(uv_loop_t* loop, std::function<void()> due) {
  block_ = Block::make(std::move(due));
  uv_timer_init(loop, &block_->timer);
}

void Timer::start(Micros delay) {
  const Micros milliseconds = (std::max<Micros>(delay, 0) + kMillisecond - 1) / kMillisecond;
  uv_timer_start(&block_->timer, Block::fire, static_cast<std::uint64_t>(milliseconds), 0);
}

void Timer::stop() { uv_timer_stop(&block_->timer); }

bool Timer::running() const { return uv_is_active(&block_->any) != 0; }

EveryTurn::EveryTurn(uv_loop_t* loop, std::function<void()> turn) {
  block_ = Block::make(std::move(turn));
  uv_idle_init(loop, &block_->idle);
}

void EveryTurn::set(bool on) {
  if (on) {
    uv_idle_start(&block_->idle, Block::fire);
  } else {
    uv_idle_stop(&block_->idle);
  }
}

}  // namespace ratchetlog
