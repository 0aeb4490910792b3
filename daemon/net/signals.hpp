// Turns signals into input. A handler would have the kernel save the registers, keys and all, on the stack.
#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <cstring>
#include <initializer_list>

#include "schema/base/descriptor.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

class Signals {
 public:
  Signals(std::initializer_list<int> numbers) {
    sigset_t set;
    sigemptyset(&set);
    for (const int number : numbers) sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
    descriptor_ = Descriptor(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!descriptor_) throw Error("cannot watch for signals: {}", std::strerror(errno));
  }

  int descriptor() const { return descriptor_.get(); }

  // 0 if none is waiting.
  int take() const {
    signalfd_siginfo signal{};
    return read(descriptor_.get(), &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
  }

 private:
  Descriptor descriptor_;
};

}  // namespace ratchetlog
