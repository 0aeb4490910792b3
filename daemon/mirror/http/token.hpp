// The one line that lets a host join a mirror: where the mirror is, which TLS key it has, and a secret that
// shows the operator's consent.
#pragma once

#include <optional>
#include <string>

#include "schema/base/bytes.hpp"

namespace ratchetlog::mirror {

// How hosts reach a mirror.
struct MirrorAddress {
  std::string url;
  std::optional<Digest> pin;  // SHA-256 of its TLS public key, if no authority vouches for that.

  // As an item of `ship.to`.
  std::string text() const;
};

struct JoinToken {
  MirrorAddress address;
  Digest secret{};

  std::string text() const;

  // Takes the text as people save it. Throws Error, which quotes none of it.
  static JoinToken parse(std::string_view saved);
};

// Whether it starts with http:// or https://, and has no query, user, blank or quotation mark.
bool is_plain_mirror_url(std::string_view url);

}  // namespace ratchetlog::mirror
