#include "daemon/net/http/server.hpp"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include <cstdio>
#include "daemon/net/address.hpp"
#include "daemon/net/http/library.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog {

// What the library calls. No exception may reach it, so a connection that meets one is closed.
struct HttpServer::Callbacks {
  static void on_connection(void* server, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode event) noexcept {
    auto& self = *static_cast<HttpServer*>(server);
    try {
      if (event == MHD_CONNECTION_NOTIFY_STARTED) self.clients_[connection].last_active = ++self.activity_;
      if (event == MHD_CONNECTION_NOTIFY_CLOSED) self.clients_.erase(connection);
    } catch (const std::exception&) {
      // on_request() will not find it.
    }
  }

  static MHD_Result on_header(void* headers, MHD_ValueKind /*kind*/, const char* name,
                              const char* value) noexcept {
    try {
      std::string lower = name;
      for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      static_cast<Headers*>(headers)->emplace(std::move(lower), value != nullptr ? value : "");
      return MHD_YES;
    } catch (const std::exception&) {
      return MHD_NO;
    }
  }

  // Called once for the head, once for each part of the body, and then until a response is queued.
  static MHD_Result on_request(void* server, MHD_Connection* connection, const char* path, const char* method,
                               const char* /*version*/, const char* body, std::size_t* size,
                               void** /*context*/) noexcept {
    auto& self = *static_cast<HttpServer*>(server);
    try {
      Client& client = self.clients_.at(connection);
      client.last_active = ++self.activity_;
      if (!client.request && !client.response) {
        Request& request = client.request.emplace(Request{method, path});
        client.is_too_large = false;
        mhd().get_connection_values(connection, MHD_HEADER_KIND, on_header, &request.headers);
      } else if (client.request && *size > 0) {
        client.is_too_large |= *size > self.options_.max_body - client.request->body.size();
        if (!client.is_too_large) client.request->body.append(body, *size);
        *size = 0;
      } else if (!self.finish_request(connection, client)) {
        return MHD_NO;
      }
      return MHD_YES;
    } catch (const std::exception&) {
      return MHD_NO;
    }
  }
};

HttpServer::HttpServer(uv_loop_t* loop, Options options, Handler handler)
    : loop_(loop),
      options_(std::move(options)),
      handler_(std::move(handler)),
      daemon_(start(), mhd().stop_daemon),
      watch_(loop, mhd().get_daemon_info(daemon_.get(), MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
             [this] { run(); }),
      timer_(loop, [this] { run(); }),
      next_turn_(loop, [this] { run(); }) {}

// The library cannot stop while a connection is suspended.
HttpServer::~HttpServer() {
  for (const auto& [connection, client] : clients_) {
    if (client.is_suspended) mhd().resume_connection(connection);
  }
}

MHD_Daemon* HttpServer::start() {
  const auto text = [](const char* value) { return const_cast<char*>(value); };
  std::vector<MHD_OptionItem> settings{
      // One more, for the client that takes the place of an evicted one.
      {MHD_OPTION_CONNECTION_LIMIT, static_cast<std::intptr_t>(options_.max_connections + 1)},
      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, static_cast<std::intptr_t>(options_.max_head)},
      {MHD_OPTION_CONNECTION_TIMEOUT, static_cast<std::intptr_t>(options_.idle_timeout / kSecond)}};
  unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME;
  const bool uses_tls = !options_.certificate_pem.empty() || !options_.key_pem.empty();
  if (uses_tls) {
    flags |= MHD_USE_TLS;
    settings.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, text(options_.certificate_pem.c_str())});
    settings.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, text(options_.key_pem.c_str())});
    settings.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, text("NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2")});
  }
  settings.push_back({MHD_OPTION_END});
  MHD_Daemon* daemon = mhd().start_daemon(flags, 0, nullptr, nullptr, &Callbacks::on_request, this,
                                          MHD_OPTION_NOTIFY_CONNECTION, &Callbacks::on_connection, this,
                                          MHD_OPTION_ARRAY, settings.data(), MHD_OPTION_END);
  if (daemon == nullptr)
    throw Error("cannot start an HTTP server{}",
                uses_tls ? "; are the certificate and its key in PEM form?" : "");
  return daemon;
}

void HttpServer::serve(Descriptor socket) {
  sockets_.emplace_back(loop_, std::move(socket), [this](Descriptor client) { admit(std::move(client)); });
}

void HttpServer::admit(Descriptor socket) {
  SocketAddress peer;
  socklen_t size = sizeof peer;
  if (getpeername(socket.get(), &peer.any, &size) != 0) return;
  evict_if_full();
  // The library closes the socket, even if it turns the client away.
  mhd().add_connection(daemon_.get(), socket.release(), &peer.any, size);
  run();
}

// So that idle connections cannot shut others out.
void HttpServer::evict_if_full() {
  if (clients_.size() < options_.max_connections) return;
  const auto rank = [](const auto& entry) {
    return std::pair(entry.second.is_suspended || entry.second.is_evicted, entry.second.last_active);
  };
  const auto quietest = std::ranges::min_element(clients_, {}, rank);
  if (quietest == clients_.end() || rank(*quietest).first) return;
  quietest->second.is_evicted = true;
  shutdown(mhd().get_connection_info(quietest->first, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
           SHUT_RDWR);
  run();
}

void HttpServer::run() {
  const std::uint64_t before = activity_;
  mhd().run(daemon_.get());
  MHD_UNSIGNED_LONG_LONG milliseconds = 0;
  const bool has_timeout = mhd().get_timeout(daemon_.get(), &milliseconds) == MHD_YES;
  // Version 0.9.75 asks to run again at once for as long as a TLS handshake waits for its client. So that is
  // granted only after some progress, and the loop cannot spin.
  next_turn_.set(has_timeout && milliseconds == 0 && activity_ != before);
  if (!has_timeout) return timer_.stop();
  timer_.start(std::max<Micros>(static_cast<Micros>(milliseconds), 1) * kMillisecond);
}

void HttpServer::dispatch(MHD_Connection* connection, Client& client) {
  Request request = std::exchange(client.request, std::nullopt).value();
  client.response = std::make_shared<std::optional<Response>>();
  // The slot goes with the client, so while it lives, so do the client and the server.
  const Respond respond = [this, connection, slot = std::weak_ptr(client.response)](Response response) {
    const auto waiting = slot.lock();
    if (!waiting || waiting->has_value()) return;
    *waiting = std::move(response);
    if (!std::exchange(clients_.at(connection).is_suspended, false)) return;
    mhd().resume_connection(connection);
    next_turn_.set(true);
  };
  if (client.is_too_large)
    return respond({413, {}, fmt::format("The limit is {} bytes.\n", options_.max_body)});
  try {
    handler_(std::move(request), respond);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: cannot answer an HTTP request: %s\n", program_invocation_short_name,
                 error.what());
    respond({500});
  }
}

// False if the connection must be closed.
bool HttpServer::finish_request(MHD_Connection* connection, Client& client) {
  if (!client.response) dispatch(connection, client);
  if (!client.response->has_value()) {
    client.is_suspended = true;
    mhd().suspend_connection(connection);
    return true;
  }
  Response response = std::move(*std::exchange(client.response, nullptr)).value();
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> made(
      mhd().create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY),
      mhd().destroy_response);
  const auto add_header = [&](const auto& header) {
    return mhd().add_response_header(made.get(), header.first.c_str(), header.second.c_str()) == MHD_YES;
  };
  return made && std::ranges::all_of(response.headers, add_header) &&
         mhd().queue_response(connection, response.status, made.get()) == MHD_YES;
}

}  // namespace ratchetlog
