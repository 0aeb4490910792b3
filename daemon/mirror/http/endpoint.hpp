// Where a mirror listens, and how it proves itself to hosts.
#pragma once

#include "daemon/mirror/http/command.hpp"
#include "daemon/mirror/http/invitations.hpp"
#include "daemon/net/tls/server_context.hpp"

namespace ratchetlog::mirror {

struct MirrorEndpoint {
  std::vector<Descriptor> sockets;
  std::shared_ptr<const TlsServerContext> tls;  // Null for plain HTTP.
  MirrorAddress address;                        // With this machine's name in place of a wildcard.

  // Binds the sockets. For HTTPS without a given certificate it uses the folder's own, which it makes the
  // first time. Throws Error.
  static MirrorEndpoint open(const ListenArguments& arguments, const InvitationFolder& folder);
};

}  // namespace ratchetlog::mirror
