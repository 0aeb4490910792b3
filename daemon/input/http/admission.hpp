// Decides from a request's head whether its body is to be read.
#pragma once

#include "daemon/input/http/endpoints.hpp"

namespace ratchetlog::input {

struct Admission {
  bool has_records = false;  // False for a probe, which needs no token.
  bool is_packed = false;
  bool wants_proofs = false;
  std::string sender;  // The name of its token, if that has one.
};

// Throws HttpRefusal.
Admission admit_request(const ServerRequest& head, Endpoint endpoint, const ListenerPolicy& policy);

}  // namespace ratchetlog::input
