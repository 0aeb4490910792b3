// One POST, through a libcurl that is loaded at first use: it and its dependencies take megabytes.
#pragma once

#include "daemon/output/publish/destination.hpp"

namespace ratchetlog::publish {

struct HttpRequest {
  std::string url;
  std::filesystem::path ca;
  std::string_view content_type;
  std::string_view body;
  std::size_t max_answer;
};

struct HttpAnswer {
  long status = 0;
  std::string body;

  // The status and the start of the body, safe to print.
  std::string summary() const;
};

// Throws Error if this build or this host lacks libcurl.
void require_http();

// Blocks, and follows no redirection. Throws Error unless a whole answer comes in time.
HttpAnswer post(const HttpRequest& request, const DeliveryLimits& limits);

}  // namespace ratchetlog::publish
