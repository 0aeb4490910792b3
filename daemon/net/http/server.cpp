#include "daemon/net/http/server.hpp"

#include <fmt/core.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "daemon/net/bind.hpp"
#include "daemon/net/http/server_session.hpp"
#include "daemon/net/tls/stream.hpp"

namespace ratchetlog {

// One connection. Whatever calls into it holds a shared_ptr, since closing takes it off the server's list.
class HttpServer::Client final : public std::enable_shared_from_this<Client>, HttpSession::Owner {
 public:
  Client(HttpServer& server, Descriptor socket, const SocketAddress& peer)
      : server_(server),
        options_(server.options_),
        socket_(std::move(socket)),
        peer_(peer),
        watch_(server.loop_, socket_.get(), [this] { guarded(&Client::on_ready); }),
        timer_(server.loop_, [this] { guarded(&Client::on_timer); }),
        session_(*this, options_.max_head) {}

  void start(Clients::iterator place) {
    place_ = place;
    begin(Phase::kHead);
    arm_timer();
  }

  bool awaits_answer() const { return session_.state() == State::kAwaitingAnswer; }

  void close() {
    if (std::exchange(is_closed_, true)) return;
    release_body();
    server_.clients_.erase(place_);
  }

 private:
  using State = HttpSession::State;

  // What the client is being waited for, which decides how long.
  enum class Phase { kIdle, kHead, kBody, kNothing, kTakingAnswer, kClosing };

  void guarded(void (Client::*step)()) {
    const auto self = shared_from_this();
    try {
      (this->*step)();
      advance();
    } catch (const std::exception& error) {
      give_up(error.what());
    }
  }

  void on_ready() {
    if (!may_read()) return;
    thread_local std::array<char, 64 << 10> buffer;
    const ssize_t got = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    has_ended_ = got == 0 || (got < 0 && errno != EAGAIN);
    if (got <= 0 || is_over()) return;
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(got));
    note_progress(bytes.size());
    if (!options_.tls) return session_.feed(bytes);
    if (!tls_) tls_ = std::make_unique<TlsStream>(options_.tls, output_);
    tls_->feed(bytes, [this](std::string_view plain) { session_.feed(plain); });
  }

  void on_timer() {
    if (can_take_unread()) return session_.feed({});
    if (phase_ == Phase::kNothing || loop_time(server_.loop_) < deadline()) return;
    if (phase_ == Phase::kIdle || phase_ == Phase::kClosing || moved_ == 0) {
      if (tls_) tls_->close();
      flush();
      return close();
    }
    if (output_.empty()) session_.respond({408});
    flush();
    give_up("too slow");
  }

  void on_head(Request request) override {
    begin(Phase::kBody);
    request_ = std::move(request);
    request_.peer = peer_;
    if (tls_) request_.client_name = tls_->client_name();
    try {
      if (const auto refusal = options_.screen ? options_.screen(request_) : std::nullopt)
        return answer(*refusal);
      if (const std::string sender = options_.sender_of ? options_.sender_of(request_) : "";
          !sender.empty()) {
        share_ = server_.shares_.try_emplace(sender).first;
        if (++(*share_)->second.requests > options_.max_requests_of_sender) return answer_busy();
      }
    } catch (const std::exception& error) {
      return answer_failure(error);
    }
    if (request_.length && has_room_for(*request_.length)) request_.body.reserve(*request_.length);
  }

  void on_body(std::string_view part) override {
    if (!has_room_for(part.size())) return;
    request_.body.append(part);
    held_ += part.size();
    server_.buffered_ += part.size();
    if (share_) (*share_)->second.bytes += part.size();
  }

  void on_end() override {
    const Respond respond = [weak = weak_from_this(), turn = answered_](const Response& response) {
      const auto self = weak.lock();
      if (!self || self->is_closed_ || self->answered_ != turn) return;
      self->answer(response);
      if (!self->is_in_handler_) self->advance();
    };
    is_in_handler_ = true;
    try {
      server_.handler_(std::exchange(request_, {}), respond);
    } catch (const std::exception& error) {
      answer_failure(error);
    }
    is_in_handler_ = false;
  }

  void send(std::string_view bytes) override {
    if (tls_) return tls_->write(bytes);
    output_ += bytes;
  }

  // Refuses the request if there is none.
  bool has_room_for(std::uint64_t more) {
    if (more > options_.max_body - held_) {
      answer({413, {}, fmt::format("The limit is {} bytes.\n", options_.max_body)});
    } else if (server_.buffered_ + more > std::max(options_.max_buffered, options_.max_body) ||
               (share_ && (*share_)->second.bytes + more > options_.max_body)) {
      answer_busy();
    }
    return !is_over();
  }

  void answer_busy() { answer({503, {{"Retry-After", "1"}}, "The server is busy with other requests.\n"}); }

  void answer(const Response& response) {
    ++answered_;
    release_body();
    session_.respond(response);
    begin(Phase::kTakingAnswer);
  }

  void answer_failure(const std::exception& error) {
    std::fprintf(stderr, "%s: cannot answer an HTTP request: %s\n", program_invocation_short_name,
                 error.what());
    if (session_.state() != State::kIdle) answer({500});
  }

  void release_body() {
    if (const auto share = std::exchange(share_, std::nullopt)) {
      (*share)->second.bytes -= held_;
      if (--(*share)->second.requests == 0) server_.shares_.erase(*share);
    }
    server_.buffered_ -= std::exchange(held_, 0);
    std::string().swap(request_.body);
  }

  bool is_over() const { return session_.state() == State::kOver || (tls_ && tls_->over()); }
  bool can_take_unread() const { return session_.has_unread() && !awaits_answer() && output_.empty(); }

  // A client that does not take its answers is not heard, so they cannot pile up.
  bool may_read() const {
    return !has_ended_ && (is_over() || (!awaits_answer() && !session_.has_unread() && output_.empty()));
  }

  // Sends what it can, and decides what to wait for next.
  void advance() {
    if (is_closed_) return;
    const bool is_done = (is_over() || has_ended_) && !awaits_answer() && !session_.has_unread();
    if (is_done && !std::exchange(said_goodbye_, true)) {
      if (tls_) tls_->close();
      report(tls_ && !tls_->fault().empty() ? tls_->fault() : session_.fault());
    }
    if (!flush() || (is_done && has_ended_ && output_.empty())) return close();

    const Phase phase = present_phase(is_done);
    if (phase != phase_) {
      begin(phase);
      // Closing with input unread would reset the connection, and the client might lose the answer.
      if (phase == Phase::kClosing) shutdown(socket_.get(), SHUT_WR);
    }
    watch_.want_input(may_read());
    watch_.want_output(!output_.empty());
    arm_timer();
  }

  Phase present_phase(bool is_done) const {
    if (awaits_answer()) return Phase::kNothing;
    if (is_done) return output_.empty() ? Phase::kClosing : Phase::kTakingAnswer;
    if (session_.state() == State::kInBody) return Phase::kBody;
    if (session_.state() == State::kInHead || answered_ == 0) return Phase::kHead;
    return output_.empty() ? Phase::kIdle : Phase::kTakingAnswer;
  }

  // False if the connection has failed.
  bool flush() {
    if (output_.empty()) return true;
    const ssize_t sent = ::send(socket_.get(), &output_[sent_], output_.size() - sent_, MSG_NOSIGNAL);
    if (sent < 0) return errno == EAGAIN;
    note_progress(static_cast<std::size_t>(sent));
    sent_ += static_cast<std::size_t>(sent);
    if (sent_ == output_.size()) {
      std::string().swap(output_);
      sent_ = 0;
    }
    return true;
  }

  void begin(Phase phase) {
    phase_ = phase;
    phase_began_ = last_active_ = loop_time(server_.loop_);
    moved_ = phase == Phase::kHead && session_.state() == State::kIdle ? 0 : 1;
  }

  void note_progress(std::size_t bytes) {
    moved_ += bytes;
    last_active_ = loop_time(server_.loop_);
    server_.clients_.splice(server_.clients_.end(), server_.clients_, place_);
  }

  Micros deadline() const {
    const Micros stalled = last_active_ + options_.idle_timeout;
    if (phase_ == Phase::kIdle) return stalled;
    const bool is_bulk = phase_ == Phase::kBody || phase_ == Phase::kTakingAnswer;
    const Micros earned = is_bulk ? static_cast<Micros>(moved_ / options_.least_rate) * kSecond : 0;
    return std::min(stalled, phase_began_ + options_.head_timeout + earned);
  }

  void arm_timer() {
    if (phase_ == Phase::kNothing) return timer_.stop();
    timer_.start(can_take_unread() ? 0 : deadline() - loop_time(server_.loop_));
  }

  void report(std::string_view fault) const {
    if (!fault.empty() && options_.on_fault) options_.on_fault(peer_, fault);
  }

  void give_up(std::string_view fault) {
    close();
    report(fault);
  }

  HttpServer& server_;
  const Options& options_;
  Clients::iterator place_;
  Descriptor socket_;
  SocketAddress peer_;
  Watch watch_;
  Timer timer_;
  std::string output_;
  std::size_t sent_ = 0;            // Of `output_`.
  std::unique_ptr<TlsStream> tls_;  // Made at the first byte, so that a silent connection costs little.
  HttpSession session_;
  Request request_;
  std::size_t held_ = 0;  // This connection's share of the server's `buffered_`.
  std::optional<Shares::iterator> share_;
  std::uint64_t answered_ = 0;
  Phase phase_ = Phase::kHead;
  Micros phase_began_ = 0;
  Micros last_active_ = 0;
  std::uint64_t moved_ = 0;  // Bytes in this phase. It is 0 only for a client that has never spoken.
  bool is_in_handler_ = false;
  bool has_ended_ = false;  // The client will send no more.
  bool said_goodbye_ = false;
  bool is_closed_ = false;
};

HttpServer::HttpServer(uv_loop_t* loop, Options options, Handler handler)
    : loop_(loop), options_(std::move(options)), handler_(std::move(handler)) {}

HttpServer::~HttpServer() = default;

void HttpServer::serve(Descriptor socket) {
  sockets_.emplace_back(loop_, std::move(socket), [this](Descriptor client) { admit(std::move(client)); });
}

void HttpServer::admit(Descriptor socket) {
  SocketAddress peer;
  socklen_t size = sizeof peer;
  if (getpeername(socket.get(), &peer.any, &size) != 0) return;
  if (clients_.size() >= options_.max_connections) {
    // So that idle connections cannot shut others out.
    const auto quietest =
        std::ranges::find_if(clients_, [](const auto& client) { return !client->awaits_answer(); });
    if (quietest == clients_.end()) return;
    const std::shared_ptr<Client> evicted = *quietest;
    evicted->close();
  }
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  clients_.push_back(std::make_shared<Client>(*this, std::move(socket), peer));
  clients_.back()->start(std::prev(clients_.end()));
}

}  // namespace ratchetlog
