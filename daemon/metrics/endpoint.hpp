// Answers GET /metrics, once for each connection, on the event loop. It has no thread, and nothing that a
// client does can hold up intake or take more than a few kilobytes.
#pragma once

#include <list>

#include "daemon/config/config.hpp"
#include "daemon/net/listening_socket.hpp"
#include "schema/base/descriptor.hpp"

namespace ratchetlog {

class MetricsEndpoint {
 public:
  // Throws Error.
  MetricsEndpoint(uv_loop_t* loop, const MetricsAddress& address, std::function<std::string()> metrics);
  MetricsEndpoint(const MetricsEndpoint&) = delete;
  MetricsEndpoint& operator=(const MetricsEndpoint&) = delete;
  ~MetricsEndpoint();

  // With the real port where 0 was asked for.
  const std::string& url() const { return url_; }

 private:
  struct Scrape;

  void admit(Descriptor client);
  void serve(Scrape& scrape);
  std::string reply_to(std::string_view request) const;
  void hang_up(const Scrape& scrape);

  uv_loop_t* loop_;
  std::function<std::string()> metrics_;
  std::string url_;
  std::list<input::ListeningSocket> sockets_;
  std::list<Scrape> scrapes_;
};

}  // namespace ratchetlog
