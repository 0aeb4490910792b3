// Adds a host's public keys to a mirror's folder, as far as a token allows it.
//
// A token that someone has stolen can only add a log under a name that no other has. It can bring no fresh
// key, since that would let its owner carry on someone else's log.
#pragma once

#include "daemon/mirror/http/invitations.hpp"
#include "daemon/mirror/mirror.hpp"

namespace ratchetlog::mirror {

// What the token does not allow, or the request gets wrong.
class JoinRefused : public Error {
 public:
  using Error::Error;
};

// `body` holds the keys. Returns the files that it has added: none if the mirror had them all. Throws
// JoinRefused, or another exception if the folder cannot be written.
std::vector<std::filesystem::path> join_mirror(const Mirror& mirror, const sign::Registry& registry,
                                               const Digest& secret, Bytes body, Micros now);

}  // namespace ratchetlog::mirror
