// An HTTP/1.1 server on the event loop, with or without TLS. libmicrohttpd speaks the protocol, and no thread
// is started. A handler gets each request whole, however its body was chunked, and may answer at any later
// time. Memory is bounded by max_connections times max_head + max_body, besides the answers.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/net/listening_socket.hpp"

struct MHD_Connection;
struct MHD_Daemon;

namespace ratchetlog {

class HttpServer {
 public:
  using Headers = std::multimap<std::string, std::string>;

  struct Request {
    std::string method;
    std::string path;  // Decoded, and without the query.
    Headers headers;   // Names are in lower case.
    std::string body;
  };

  struct Response {
    unsigned status = 200;
    Headers headers;
    std::string body;  // Not sent for HEAD.
  };

  // Call it on the loop. It does nothing a second time, or if the client or the server has gone.
  using Respond = std::function<void(Response)>;

  // It must not destroy the server. If it throws, the client gets status 500.
  using Handler = std::function<void(Request, Respond)>;

  struct Options {
    // Beyond this, the connection that has been quiet longest is closed, unless it is waiting for an answer.
    std::size_t max_connections = 1024;
    std::size_t max_head = 16 << 10;
    std::size_t max_body = 1 << 20;  // A longer one gets status 413.
    Micros idle_timeout = kMinute;   // In whole seconds.
    std::string certificate_pem;     // With these two, it speaks only TLS 1.2 and later.
    std::string key_pem;
  };

  // Throws Error.
  HttpServer(uv_loop_t* loop, Options options, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Takes a listening TCP socket that does not block. There may be several.
  void serve(Descriptor socket);

 private:
  struct Callbacks;

  struct Client {
    std::uint64_t last_active = 0;   // A value of `activity_`.
    std::optional<Request> request;  // While it is being received.
    bool is_too_large = false;
    std::shared_ptr<std::optional<Response>> response;  // Not null once the request is with the handler.
    bool is_suspended = false;
    bool is_evicted = false;
  };

  MHD_Daemon* start();
  void admit(Descriptor socket);
  void evict_if_full();
  void run();
  void dispatch(MHD_Connection* connection, Client& client);
  bool finish_request(MHD_Connection* connection, Client& client);

  uv_loop_t* loop_;
  const Options options_;
  Handler handler_;
  std::uint64_t activity_ = 0;
  std::map<MHD_Connection*, Client> clients_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_;
  Watch watch_;
  Timer timer_;
  EveryTurn next_turn_;
  std::list<ListeningSocket> sockets_;
};

}  // namespace ratchetlog
