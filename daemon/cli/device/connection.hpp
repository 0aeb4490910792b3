// The connection to a saots:// listener. It is made when needed, and kept between requests.
#pragma once

#include "schema/base/descriptor.hpp"
#include "schema/base/error.hpp"
#include "schema/log/device/wire.hpp"

namespace ratchetlog::device {

// Sending the same request again may do better.
class NoAnswer : public Error {
 public:
  using Error::Error;
};

class ServerConnection {
 public:
  // saots://HOST[:PORT], with or without the scheme. Throws Error.
  explicit ServerConnection(std::string_view url);

  // Gives up at `deadline`, by Clock::since_boot(). Throws NoAnswer.
  DeviceReply exchange(Bytes request, Micros deadline);

  void hang_up() { socket_ = Descriptor(); }

 private:
  void connect();
  void await(short event) const;
  void receive(Buffer& reply, std::size_t size) const;

  std::string host_;
  std::string port_;
  Descriptor socket_;
  Micros deadline_ = 0;
};

}  // namespace ratchetlog::device
