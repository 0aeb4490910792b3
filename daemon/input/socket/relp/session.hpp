// The server's side of a RELP session, apart from any socket. Replies are held, in order, until the caller
// says that the messages before them are durable.
#pragma once

#include <functional>
#include <list>
#include <string>
#include <string_view>

#include "daemon/input/socket/relp/framer.hpp"

namespace ratchetlog::input {

class RelpSession {
 public:
  static constexpr std::string_view kGoodbye = "0 serverclose 0\n";

  explicit RelpSession(std::size_t max_message);

  // Ignores whatever follows a `close` or a fault.
  void feed(std::string_view chunk, const std::function<void(const Frame&)>& deliver);

  // Puts aside, as one group, the replies to all that was fed since the last call. False if there are none.
  [[nodiscard]] bool hold_replies();

  // Removes and returns the oldest group. Requires held() > 0.
  std::string release();

  std::size_t held() const { return groups_.size(); }
  std::size_t unacknowledged() const { return unacknowledged_; }

  // A sender does not say how wide its window is, but it is at least the most that it has had outstanding.
  // True from half of that, so that the disk works while the sender fills the other half.
  bool sender_may_be_waiting() const { return 2 * unacknowledged_ > widest_window_; }

  bool opened() const { return opened_; }
  bool over() const { return closed_ || !fault().empty(); }
  std::string_view fault() const { return fault_.empty() ? framer_.fault() : fault_; }
  std::size_t buffered() const { return framer_.buffered() + held_bytes_ + fresh_.text.size(); }

 private:
  struct Replies {
    std::string text;
    std::size_t messages = 0;
  };

  void obey(const RelpFrame& frame, const std::function<void(const Frame&)>& deliver);
  void open(const RelpFrame& frame);
  void answer(std::uint32_t number, std::string_view text);

  std::size_t max_message_;
  RelpFramer framer_;
  Replies fresh_;
  std::list<Replies> groups_;
  std::size_t held_bytes_ = 0;
  std::size_t unacknowledged_ = 0;
  std::size_t widest_window_ = 0;
  bool opened_ = false;
  bool closed_ = false;
  std::string_view fault_;
};

}  // namespace ratchetlog::input
