#include "daemon/input/common/input_context.hpp"

#include <fmt/core.h>

namespace ratchetlog::input {

void InputContext::refuse(std::string_view cause, std::string_view peer, std::string_view detail) {
  sink.count_refused(cause);
  explain(cause, peer, detail);
}

void InputContext::explain(std::string_view cause, std::string_view peer, std::string_view detail) {
  Micros& quiet_until = quiet_until_[cause];
  if (loop_time(loop) < quiet_until) return;
  quiet_until = loop_time(loop) + kMinute;
  sink.report("sender-refused", fmt::format("{}: {}{}{}", peer, cause, detail.empty() ? "" : ": ", detail));
}

}  // namespace ratchetlog::input
