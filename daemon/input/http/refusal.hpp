// The exception by which a request is turned down.
#pragma once

#include <stdexcept>
#include <string>

namespace ratchetlog::input {

// Its text goes to the sender and into the log, so it never quotes the request.
class HttpRefusal : public std::runtime_error {
 public:
  // `hec_code` is Splunk's number for the cause, where the status does not settle that.
  HttpRefusal(unsigned http_status, const std::string& text, int hec_code = 0)
      : std::runtime_error(text), status(http_status), splunk_code(hec_code) {}

  unsigned status;
  int splunk_code;
};

}  // namespace ratchetlog::input
