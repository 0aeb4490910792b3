// Serves one connection of an http:// or https:// listener. A request goes through these steps:
//
//   head: path, token and size -> body -> wait for room -> records -> wait for the disk -> answer
//
// Only an upload of the journal is delivered while its body arrives.
#pragma once

#include "daemon/input/common/input_context.hpp"

namespace ratchetlog::input {

std::shared_ptr<Exchange> open_http_exchange(InputContext& context, Exchange::Send send);

}  // namespace ratchetlog::input
