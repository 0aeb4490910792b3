#include "daemon/input/inputs.hpp"

#include "daemon/input/listener_set.hpp"
#include "daemon/input/socket/connection_pool.hpp"

namespace ratchetlog {
namespace {

constexpr Micros kStopDeadline = 3500 * kMillisecond;

}  // namespace

struct Inputs::Running {
  input::InputContext context;
  input::ConnectionPool pool{context};
  input::ListenerSet listeners{context, pool};
  Timer stop_timer;
  std::vector<std::function<void()>> when_stopped;

  Running(Inputs& owner, uv_loop_t* loop, RecordSink& sink)
      : context(loop, sink), stop_timer(loop, [&owner] { owner.finish_stopping(); }) {}
};

Inputs::Inputs(uv_loop_t* loop, RecordSink& sink, const InputConfig& config)
    : running_(std::make_unique<Running>(*this, loop, sink)) {
  reload(config);
}

Inputs::~Inputs() = default;

void Inputs::check(const InputConfig& config) { input::ListenerSet::check(config.listeners); }

void Inputs::drain(std::function<void()> done) {
  if (!running_) return done();
  input::Sources sources;
  running_->listeners.catch_up(sources);
  running_->pool.add_to(sources);
  running_->context.scheduler.drain(sources, std::move(done));
}

void Inputs::stop(std::function<void()> done) {
  if (!running_) return done();
  running_->when_stopped.push_back(std::move(done));
  if (running_->when_stopped.size() > 1) return;

  running_->stop_timer.start(kStopDeadline);
  running_->context.scheduler.read_past_limit();
  running_->listeners.replace({});
  running_->pool.when_empty([this] { running_->stop_timer.start(0); });
}

void Inputs::finish_stopping() {
  running_->pool.cut_off();
  auto callbacks = running_->context.scheduler.abandon_drains();
  callbacks.insert(callbacks.end(), running_->when_stopped.begin(), running_->when_stopped.end());
  // libuv finishes closing handles in reverse order, so this one comes after the rest.
  running_->stop_timer.close([callbacks = std::move(callbacks)] {
    for (const auto& callback : callbacks) callback();
  });
  running_.reset();
}

void Inputs::reload(const InputConfig& config) {
  if (!running_ || !running_->when_stopped.empty()) return;
  running_->listeners.replace(config.listeners);
  running_->context.limits = config;
}

void Inputs::serve_devices(input::OpenExchange open) {
  if (running_) running_->context.open_device_exchange = std::move(open);
}

std::vector<std::string> Inputs::listening() const {
  return running_ ? running_->listeners.urls() : std::vector<std::string>();
}

std::size_t Inputs::connections() const { return running_ ? running_->pool.size() : 0; }

}  // namespace ratchetlog
