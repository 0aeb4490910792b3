#include "daemon/input/socket/relp/session.hpp"

#include <algorithm>
#include <utility>

#include "schema/base/decimal.hpp"
#include "version.hpp"

namespace ratchetlog::input {
namespace {

// The offers of an `open` are read whole, however low the limit on messages.
constexpr std::size_t kRoomForOffers = 1024;

std::optional<std::string_view> find_offer(std::string_view offers, std::string_view prefix) {
  while (!offers.empty()) {
    const std::string_view line = offers.substr(0, offers.find('\n'));
    if (line.starts_with(prefix)) return line.substr(prefix.size());
    offers.remove_prefix(std::min(offers.size(), line.size() + 1));
  }
  return std::nullopt;
}

}  // namespace

RelpSession::RelpSession(std::size_t max_message)
    : max_message_(max_message), framer_(std::max(max_message, kRoomForOffers)) {}

void RelpSession::feed(std::string_view chunk, const std::function<void(const Frame&)>& deliver) {
  while (!over()) {
    const auto frame = framer_.next(chunk);
    if (!frame) break;
    obey(*frame, deliver);
  }
}

void RelpSession::obey(const RelpFrame& frame, const std::function<void(const Frame&)>& deliver) {
  if (frame.number == 0) return;  // A hint, which gets no reply.
  if (!opened_) return open(frame);

  if (frame.command == "syslog") {
    const std::uint64_t length = std::max<std::uint64_t>(frame.data.full_length, frame.data.bytes.size());
    if (length > 0) deliver({frame.data.bytes.substr(0, max_message_), length > max_message_ ? length : 0});
    ++fresh_.messages;
    widest_window_ = std::max(widest_window_, ++unacknowledged_);
    answer(frame.number, "200 OK");
  } else if (frame.command == "close") {
    closed_ = true;
    answer(frame.number, "200 OK");
  } else {
    answer(frame.number, "500 command not supported");
  }
}

void RelpSession::open(const RelpFrame& frame) {
  const auto version = find_offer(frame.data.bytes, "relp_version=");
  if (frame.command != "open" || !version) {
    fault_ = "a session must start with `open` and a relp_version";
    return answer(frame.number, "500 session is not open");
  }
  opened_ = true;
  // The specification says 1, but librelp offers 0 and hangs up on anything else.
  answer(frame.number, std::string("200 OK\nrelp_version=") + (*version == "0" ? "0" : "1") +
                           "\nrelp_software=ratchetlog," RATCHETLOG_VERSION "\ncommands=syslog");
}

void RelpSession::answer(std::uint32_t number, std::string_view text) {
  append_decimal(fresh_.text, "", number);
  append_decimal(fresh_.text, " rsp ", text.size());
  fresh_.text.append(" ").append(text).append("\n");
}

bool RelpSession::hold_replies() {
  if (fresh_.text.empty()) return false;
  held_bytes_ += fresh_.text.size();
  groups_.push_back(std::exchange(fresh_, {}));
  return true;
}

std::string RelpSession::release() {
  Replies oldest = std::move(groups_.front());
  groups_.pop_front();
  held_bytes_ -= oldest.text.size();
  unacknowledged_ -= oldest.messages;
  return std::move(oldest.text);
}

}  // namespace ratchetlog::input
