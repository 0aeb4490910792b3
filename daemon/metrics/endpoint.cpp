#include "daemon/metrics/endpoint.hpp"

#include <array>

#include "daemon/net/bind.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kMostScrapes = 16;
constexpr std::size_t kLongestHttpRequest = 8192;
constexpr Micros kScrapeTimeout = 10 * kSecond;

std::string http_reply(std::string_view status, std::string_view body, bool with_body = true) {
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\n"
      "Allow: GET, HEAD\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{}",
      status, body.size(), with_body ? body : "");
}

bool may_retry(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

struct MetricsEndpoint::Scrape {
  Descriptor socket;
  input::Watch watch;
  input::Timer timeout;
  std::string request;
  std::string unsent;

  Scrape(MetricsEndpoint& owner, Descriptor client)
      : socket(std::move(client)),
        watch(owner.loop_, socket.get(), [this, &owner] { owner.serve(*this); }),
        timeout(owner.loop_, [this, &owner] { owner.hang_up(*this); }) {
    timeout.start(kScrapeTimeout);
  }
};

MetricsEndpoint::MetricsEndpoint(uv_loop_t* loop, const MetricsAddress& address,
                                 std::function<std::string()> metrics)
    : loop_(loop), metrics_(std::move(metrics)) {
  const bool ipv6 = address.host.find(':') != std::string::npos;
  const std::string host = ipv6 ? "[" + address.host + "]" : address.host;
  try {
    const std::vector<input::SocketAddress> places = input::resolve(address.host, address.port);
    for (const input::SocketAddress& place : places) {
      input::BoundSocket bound = input::bind_address(place, SOCK_STREAM, /*ipv6_only=*/places.size() > 1);
      if (url_.empty()) url_ = fmt::format("http://{}:{}/metrics", host, bound.port);
      sockets_.emplace_back(loop, std::move(bound.descriptor),
                            [this](Descriptor client) { admit(std::move(client)); });
    }
  } catch (const Error& error) {
    throw Error("metrics.listen: cannot listen on {}:{}: {}", host, address.port, error.what());
  }
}

MetricsEndpoint::~MetricsEndpoint() = default;

void MetricsEndpoint::admit(Descriptor client) {
  // The oldest gives way, so that idle connections cannot shut the scraper out.
  if (scrapes_.size() == kMostScrapes) scrapes_.pop_front();
  scrapes_.emplace_back(*this, std::move(client));
}

void MetricsEndpoint::serve(Scrape& scrape) {
  if (scrape.unsent.empty()) {
    std::array<char, kLongestHttpRequest> block;
    const ssize_t size = recv(scrape.socket.get(), block.data(), block.size(), 0);
    if (may_retry(size)) return;
    if (size <= 0) return hang_up(scrape);
    scrape.request.append(block.data(), static_cast<std::size_t>(size));
    scrape.unsent = reply_to(scrape.request);
    if (scrape.unsent.empty()) return;
    scrape.watch.want_input(false);
    scrape.watch.want_output(true);
  }
  const ssize_t sent = send(scrape.socket.get(), scrape.unsent.data(), scrape.unsent.size(), MSG_NOSIGNAL);
  if (may_retry(sent)) return;
  if (sent < 0 || scrape.unsent.erase(0, static_cast<std::size_t>(sent)).empty()) hang_up(scrape);
}

// Empty while the request is incomplete.
std::string MetricsEndpoint::reply_to(std::string_view request) const {
  if (request.find("\n\r\n") == std::string_view::npos && request.find("\n\n") == std::string_view::npos) {
    return request.size() < kLongestHttpRequest ? "" : http_reply("431 Request Header Fields Too Large", "");
  }
  const bool get = request.starts_with("GET ");
  if (!get && !request.starts_with("HEAD ")) return http_reply("405 Method Not Allowed", "");
  request.remove_prefix(request.find(' ') + 1);
  if (request.substr(0, request.find_first_of(" ?\r\n")) != "/metrics") {
    return http_reply("404 Not Found", "The metrics are at /metrics.\n", get);
  }
  return http_reply("200 OK", metrics_(), get);
}

void MetricsEndpoint::hang_up(const Scrape& scrape) {
  scrapes_.remove_if([&](const Scrape& each) { return &each == &scrape; });
}

}  // namespace ratchetlog
