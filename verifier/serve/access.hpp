// Who may use the viewer. Other users of the machine lack the token, and a page of another site has the wrong
// Origin, or the wrong Host if it has pointed its own name at this machine.
#pragma once

#include "daemon/net/http/server_message.hpp"

namespace ratchetlog::serve {

class Access {
 public:
  Access();  // Makes a new token.

  const std::string& token() const { return token_; }

  // Nothing if the request may be answered.
  std::optional<ServerResponse> refusal_of(const ServerRequest& request) const;

 private:
  bool has_token(const ServerRequest& request) const;

  std::string token_;
};

// With the headers that keep a browser from storing it, framing it, or taking it for another type.
ServerResponse private_response(unsigned status, std::string_view type, std::string body);
ServerResponse text_response(unsigned status, std::string body);

}  // namespace ratchetlog::serve
