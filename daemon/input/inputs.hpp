// Every listener and connection of a daemon. All of it runs on the event loop, and feeds one RecordSink.
#pragma once

#include <uv.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/config/input_config.hpp"
#include "daemon/input/common/exchange.hpp"
#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog {

class Inputs {
 public:
  // Binds everything or throws Error. Nothing is delivered before the loop runs. Destruction, here or
  // later, closes the handles with uv_close, so the loop must turn once more before it is closed.
  Inputs(uv_loop_t* loop, RecordSink& sink, const InputConfig& config);
  ~Inputs();

  // Throws the Error that a bad certificate, key or host name would cause, without binding anything.
  static void check(const InputConfig& config);

  // Reads what is queued right now, on pending connections too, as room allows, and counts the kernel's
  // drops. Then calls `done`, from a later turn. A flood cannot prolong it without bound. Drains may overlap.
  void drain(std::function<void()> done);

  // Stops accepting, delivers what has been received or is in flight, with or without room, lets RELP
  // acknowledge it, closes every handle and removes the socket files. Calls `done` within four seconds.
  void stop(std::function<void()> done);

  // Rereads certificates, adds and removes listeners, and sends away whoever is no longer allowed.
  // Throws Error, and then changes nothing.
  void reload(const InputConfig& config);

  // Who talks to those that connect to saots://. Until this is called they are turned away.
  void serve_devices(input::OpenExchange open);

  // URLs, with the real port where 0 was asked for.
  std::vector<std::string> listening() const;
  std::size_t connections() const;

 private:
  struct Running;

  void finish_stopping();

  std::unique_ptr<Running> running_;  // Null once stopped.
};

}  // namespace ratchetlog
