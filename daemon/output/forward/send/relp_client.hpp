// The sending end of one RELP session, apart from any socket. It numbers commands and matches up the replies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "daemon/input/socket/relp/framer.hpp"

namespace ratchetlog::forward {

class RelpClient {
 public:
  static bool is_success(std::string_view reply) { return reply.starts_with("200"); }

  void append_command(std::string& out, std::string_view command, std::string_view data);

  // Hands over the first line of each reply, in the order of the commands. Throws Error if the bytes are not
  // that.
  void feed(std::string_view bytes, const std::function<void(std::string_view)>& take_reply);

  std::size_t unanswered() const { return static_cast<std::size_t>(commands_ - replies_); }
  bool server_closes() const { return server_closes_; }

 private:
  static constexpr std::size_t kLongestReply = 120;

  input::RelpFramer framer_{kLongestReply};
  std::uint64_t commands_ = 0;
  std::uint64_t replies_ = 0;
  bool server_closes_ = false;
};

}  // namespace ratchetlog::forward
