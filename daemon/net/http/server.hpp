// An HTTP/1.1 server on the event loop, with or without TLS. A handler gets each request whole, however its
// body was chunked, and may answer at any later time. Memory is bounded by max_buffered, and for each
// connection by its head, its TLS session and its answer. An idle connection holds no buffer.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "daemon/net/http/server_message.hpp"
#include "daemon/net/listening_socket.hpp"
#include "daemon/net/tls/server_context.hpp"

namespace ratchetlog {

class HttpServer {
 public:
  using Headers = HttpHeaderMap;
  using Request = ServerRequest;
  using Response = ServerResponse;

  // Call it on the loop. It does nothing a second time, or if the client or the server has gone. It never
  // calls the handler.
  using Respond = std::function<void(Response)>;

  // It must not destroy the server. If it throws, the client gets status 500.
  using Handler = std::function<void(Request, Respond)>;

  struct Options {
    // Beyond this, the connection that has been quiet longest is closed, unless it is waiting for an answer.
    std::size_t max_connections = 1024;
    std::size_t max_head = 16 << 10;
    std::size_t max_body = 1 << 20;  // A longer one gets status 413.

    // The bodies of all connections together, each until it is answered; never less than max_body. A request
    // that would go beyond it gets status 503, with Retry-After.
    std::size_t max_buffered = 64 << 20;

    Micros idle_timeout = kMinute;       // Between requests, and for a stall within a body or an answer.
    Micros head_timeout = 20 * kSecond;  // For a request's head. The first includes the TLS handshake.
    std::size_t least_rate = 4 << 10;    // Bytes a second that a body or an answer must average after that.

    std::shared_ptr<const TlsServerContext> tls;  // Null for plain HTTP.

    // Sees each request before its body is read. If it returns a response, that is the answer, and the
    // connection ends. May be null.
    std::function<std::optional<Response>(const Request& head)> screen;

    // Names the sender of a request that `screen` has let through, or is empty. So that one sender cannot
    // shut others out, its bodies together take at most max_body, in so many requests. May be null.
    std::function<std::string(const Request& head)> sender_of;
    std::size_t max_requests_of_sender = 16;

    // Is told of a client that fails at TLS or HTTP, or is too slow. May be null.
    std::function<void(const SocketAddress& peer, std::string_view fault)> on_fault;
  };

  HttpServer(uv_loop_t* loop, Options options, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Takes a listening TCP socket that does not block. There may be several.
  void serve(Descriptor socket);

  // For the connections that begin from now on.
  void set_tls(std::shared_ptr<const TlsServerContext> tls) { options_.tls = std::move(tls); }

  std::size_t connections() const { return clients_.size(); }

 private:
  class Client;
  using Clients = std::list<std::shared_ptr<Client>>;

  // One sender's requests that are not yet answered.
  struct Share {
    std::size_t requests = 0;
    std::size_t bytes = 0;
  };
  using Shares = std::map<std::string, Share>;

  void admit(Descriptor socket);

  uv_loop_t* loop_;
  Options options_;
  Handler handler_;
  std::size_t buffered_ = 0;
  Shares shares_;
  Clients clients_;  // The longest quiet first.
  std::list<ListeningSocket> sockets_;
};

}  // namespace ratchetlog
