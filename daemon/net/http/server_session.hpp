// The server's end of one HTTP/1.1 connection, apart from any socket. llhttp parses the bytes. Requests are
// taken one at a time: what a client sends ahead waits here until the request before it is answered.
#pragma once

#include <exception>
#include <memory>

#include "daemon/net/http/server_message.hpp"

struct llhttp__internal_s;

namespace ratchetlog {

class HttpSession {
 public:
  // Its functions may call respond(), but must not destroy the session.
  class Owner {
   public:
    virtual ~Owner() = default;

    // If this does not respond, a client that has asked whether to send its body is told to.
    virtual void on_head(ServerRequest request) = 0;
    virtual void on_body(std::string_view part) = 0;
    virtual void on_end() = 0;
    virtual void send(std::string_view bytes) = 0;
  };

  enum class State {
    kIdle,
    kInHead,
    kInBody,
    kAwaitingAnswer,  // The owner should stop reading, since all that it feeds now is kept.
    kOver,            // The last response has been sent, and further bytes are ignored.
  };

  HttpSession(Owner& owner, std::size_t max_head);
  HttpSession(const HttpSession&) = delete;
  HttpSession& operator=(const HttpSession&) = delete;
  ~HttpSession();

  // Bytes that are not HTTP are answered here, and end the session.
  void feed(std::string_view bytes);

  // Answers the request in progress. Before its end, that ends the session too. It begins no other request,
  // so call feed() afterwards if has_unread().
  void respond(const ServerResponse& response);

  State state() const { return state_; }
  bool has_unread() const { return !unread_.empty(); }
  std::size_t buffered() const { return unread_.size() + (state_ == State::kInHead ? head_size_ : 0); }

  // What was wrong with the client's bytes, or empty. It never quotes them.
  const std::string& fault() const { return fault_; }

 private:
  struct Callbacks;

  std::size_t parse(std::string_view bytes);
  void end_head();
  void fail(unsigned status, std::string fault);

  Owner& owner_;
  const std::size_t max_head_;
  std::unique_ptr<llhttp__internal_s> parser_;
  State state_ = State::kIdle;
  std::size_t head_size_ = 0;
  bool is_after_cr_ = false;
  std::string target_;
  std::string header_name_;
  std::string header_value_;
  HttpHeaderMap headers_;
  bool wants_body_ = true;
  bool keeps_alive_ = false;
  std::string unread_;
  std::string fault_;
  std::exception_ptr thrown_;  // Carried past the parser, which is written in C.
};

}  // namespace ratchetlog
