#include "daemon/net/http/server_session.hpp"

#include <fmt/chrono.h>
#include <llhttp.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <iterator>
#include <utility>

namespace ratchetlog {
namespace {

// Each costs far more memory than its few bytes in the head.
constexpr std::size_t kMostHeaders = 100;

// A '%' that starts no escape stands for itself.
std::string decode_target_part(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at] == '+' ? plus : text[at];
    }
  }
  return decoded;
}

std::string_view take_target_part(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

void read_target(std::string_view target, ServerRequest& request) {
  std::string_view path = take_target_part(target, '?');
  // A proxy may send the whole URL.
  if (const std::size_t scheme = path.find("://"); !path.starts_with('/') && scheme != std::string_view::npos)
    path.remove_prefix(std::min(path.find('/', scheme + 3), path.size()));
  request.path = decode_target_part(path, '+');
  while (!target.empty() && request.query.size() < kMostHeaders) {
    std::string_view pair = take_target_part(target, '&');
    const std::string_view name = take_target_part(pair, '=');
    request.query.emplace(decode_target_part(name, ' '), decode_target_part(pair, ' '));
  }
}

const char* reason_phrase(unsigned status) {
  switch (status) {
    case 200: return "OK";
    case 202: return "Accepted";
    case 204: return "No Content";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 408: return "Request Timeout";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 415: return "Unsupported Media Type";
    case 429: return "Too Many Requests";
    case 431: return "Request Header Fields Too Large";
    case 503: return "Service Unavailable";
    default: return status < 400 ? "Success" : "Error";
  }
}

}  // namespace

struct HttpSession::Callbacks {
  // Stops the parser if `step` throws, or ends the session.
  template <typename Step>
  static int run(llhttp_t* parser, const Step& step) noexcept {
    auto& self = *static_cast<HttpSession*>(parser->data);
    try {
      step(self);
      return self.state_ == State::kOver ? -1 : 0;
    } catch (...) {
      self.thrown_ = std::current_exception();
      return -1;
    }
  }

  // Headers that follow a chunked body are passed over.
  template <std::string HttpSession::*kText>
  static int append(llhttp_t* parser, const char* bytes, std::size_t size) {
    return run(parser, [&](HttpSession& self) {
      if (self.state_ == State::kInHead) (self.*kText).append(bytes, size);
    });
  }

  static void end_header(HttpSession& self) {
    if (self.state_ != State::kInHead) return;
    if (self.headers_.size() == kMostHeaders) return self.fail(431, "the request has too many headers");
    self.header_value_.erase(self.header_value_.find_last_not_of(" \t") + 1);
    self.headers_.emplace(in_lower_case(std::exchange(self.header_name_, {})),
                          std::exchange(self.header_value_, {}));
  }

  static llhttp_settings_t make_settings() {
    llhttp_settings_t settings;
    llhttp_settings_init(&settings);
    settings.on_url = append<&HttpSession::target_>;
    settings.on_header_field = append<&HttpSession::header_name_>;
    settings.on_header_value = append<&HttpSession::header_value_>;
    settings.on_header_value_complete = [](llhttp_t* parser) { return run(parser, end_header); };
    settings.on_headers_complete = [](llhttp_t* parser) {
      return run(parser, [](HttpSession& self) { self.end_head(); });
    };
    settings.on_body = [](llhttp_t* parser, const char* bytes, std::size_t size) {
      return run(parser, [&](HttpSession& self) { self.owner_.on_body({bytes, size}); });
    };
    settings.on_message_complete = [](llhttp_t*) { return static_cast<int>(HPE_PAUSED); };
    return settings;
  }
};

HttpSession::HttpSession(Owner& owner, std::size_t max_head)
    : owner_(owner), max_head_(max_head), parser_(std::make_unique<llhttp_t>()) {
  static const llhttp_settings_t settings = Callbacks::make_settings();
  llhttp_init(parser_.get(), HTTP_REQUEST, &settings);
  parser_->data = this;
}

HttpSession::~HttpSession() = default;

void HttpSession::feed(std::string_view bytes) {
  std::string joined;
  if (!unread_.empty()) {
    joined.swap(unread_);
    bytes = joined.append(bytes);
  }
  while (!bytes.empty() && state_ != State::kOver) {
    if (state_ == State::kAwaitingAnswer) {
      unread_ = bytes;
      return;
    }
    bytes.remove_prefix(parse(bytes));
  }
}

// Goes no further than the end of one request, or of one line of its head. Returns how many bytes that was.
std::size_t HttpSession::parse(std::string_view bytes) {
  if (state_ == State::kIdle) {
    state_ = State::kInHead;
    head_size_ = 0;
    wants_body_ = true;
  }
  if (state_ == State::kInHead) {
    bytes = bytes.substr(0, std::clamp<std::size_t>(bytes.find('\n'), 1, max_head_ - head_size_));
    head_size_ += bytes.size();
    // RFC 9112 lets a line of the head end in a bare LF, as in a request that is typed. llhttp does not,
    // unless other checks are given up too. If it refuses this CR, the next call says so.
    if (bytes == "\n" && !is_after_cr_) llhttp_execute(parser_.get(), "\r", 1);
    is_after_cr_ = bytes.ends_with('\r');
  }
  const llhttp_errno_t result = llhttp_execute(parser_.get(), bytes.data(), bytes.size());
  if (thrown_) {
    state_ = State::kOver;
    std::rethrow_exception(std::exchange(thrown_, nullptr));
  }
  if (state_ == State::kOver) return bytes.size();
  if (result == HPE_PAUSED) {
    const auto used = static_cast<std::size_t>(llhttp_get_error_pos(parser_.get()) - bytes.data());
    llhttp_reset(parser_.get());
    state_ = State::kAwaitingAnswer;
    owner_.on_end();
    return used;
  }
  if (result == HPE_PAUSED_H2_UPGRADE) {
    fail(505, "HTTP/2 and gRPC are not served here; use HTTP/1.1");
  } else if (result != HPE_OK) {
    fail(400, fmt::format("this is not valid HTTP ({})", llhttp_get_error_reason(parser_.get())));
  } else if (state_ == State::kInHead && head_size_ == max_head_) {
    fail(431, fmt::format("the request's head is over {} bytes", max_head_));
  }
  return bytes.size();
}

void HttpSession::end_head() {
  if (parser_->http_major != 1) return fail(505, "only HTTP/1.0 and HTTP/1.1 are served here");
  // An offer to switch protocols is declined by answering as usual.
  parser_->upgrade = 0;
  state_ = State::kInBody;
  wants_body_ = parser_->method != HTTP_HEAD;
  keeps_alive_ = parser_->http_minor > 0 && llhttp_should_keep_alive(parser_.get()) != 0;

  ServerRequest request{.method = llhttp_method_name(static_cast<llhttp_method_t>(parser_->method)),
                        .headers = std::exchange(headers_, {})};
  read_target(std::exchange(target_, {}), request);
  if ((parser_->flags & F_CHUNKED) == 0) request.length = parser_->content_length;
  const bool asks_first =
      parser_->http_minor > 0 && in_lower_case(request.header("expect")) == "100-continue";
  owner_.on_head(std::move(request));
  if (asks_first && state_ == State::kInBody) owner_.send("HTTP/1.1 100 Continue\r\n\r\n");
}

void HttpSession::fail(unsigned status, std::string fault) {
  fault_ = std::move(fault);
  respond({status, {{"Content-Type", "text/plain"}}, fault_ + "\n"});
}

void HttpSession::respond(const ServerResponse& response) {
  if (state_ == State::kOver) return;
  const bool goes_on =
      state_ == State::kAwaitingAnswer && keeps_alive_ && !response.headers.contains("Connection");
  state_ = goes_on ? State::kIdle : State::kOver;
  if (!goes_on) std::string().swap(unread_);

  std::string text = fmt::format("HTTP/1.1 {} {}\r\nDate: {:%a, %d %b %Y %H:%M:%S} GMT\r\n", response.status,
                                 reason_phrase(response.status), fmt::gmtime(std::time(nullptr)));
  for (const auto& [name, value] : response.headers) {
    // A line break in a value would start a header of its own.
    const std::string_view line = std::string_view(value).substr(0, value.find_first_of("\r\n"));
    if (name != "Connection") fmt::format_to(std::back_inserter(text), "{}: {}\r\n", name, line);
  }
  const bool has_body = response.status != 204 && response.status != 304;
  if (has_body) fmt::format_to(std::back_inserter(text), "Content-Length: {}\r\n", response.body.size());
  text += goes_on ? "\r\n" : "Connection: close\r\n\r\n";
  if (has_body && wants_body_) text += response.body;
  owner_.send(text);
}

}  // namespace ratchetlog
