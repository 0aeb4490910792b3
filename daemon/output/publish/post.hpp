// One POST to a witness or a time-stamp authority.
#pragma once

#include <fmt/format.h>

#include "daemon/net/http/client.hpp"
#include "daemon/output/publish/destination.hpp"

namespace ratchetlog::publish {

struct Post {
  std::string url;
  std::filesystem::path ca;
  std::string_view content_type;
  std::string_view body;
  std::size_t max_answer;
};

// Throws Error unless a whole answer comes in time.
inline HttpAnswer post(const Post& what, const DeliveryLimits& limits) {
  return HttpClient({.ca = what.ca})
      .send({.url = what.url,
             .headers = {fmt::format("Content-Type: {}", what.content_type)},
             .body = what.body,
             .timeout = limits.timeout,
             .max_answer = what.max_answer},
            limits.cancelled);
}

}  // namespace ratchetlog::publish
