// What a mirror keeps beside the hosts' keys, in KEYS/.mirror: its address, its TLS key, and the invitations
// that are open. They lie there, so that a mirror which has lost its stores is still the same mirror.
#pragma once

#include <filesystem>

#include "daemon/mirror/http/token.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog::mirror {

// What one token allows. Its file is named by the hash of the token's secret, and does not hold that.
struct Invitation {
  Micros expires_at = 0;
  std::int64_t uses_left = 0;
  std::string renews;  // The one name that it is for, which may be taken. If empty, any that is not.
};

// Calls that write throw Error.
class InvitationFolder {
 public:
  explicit InvitationFolder(const std::filesystem::path& keys) : own_(keys / ".mirror") {}

  std::filesystem::path certificate() const { return own_ / "certificate.pem"; }
  std::filesystem::path tls_key() const { return own_ / "tls.key"; }

  // The mirror makes the folders, so that it may change what root puts there.
  void create() const;

  void save_address(const MirrorAddress& address) const;
  // Throws Error if no mirror has run here.
  MirrorAddress address() const;

  // Hold it from find() to save(), which would otherwise bring back a token that was revoked in between.
  [[nodiscard]] Descriptor lock() const;

  void save(const Digest& secret, const Invitation& invitation) const;

  // Nothing if it is unknown, revoked or expired.
  std::optional<Invitation> find(const Digest& secret, Micros now) const;

  // Removes those that expire by then, and returns how many. It takes the lock.
  std::size_t remove_expiring_by(Micros time) const;

 private:
  std::filesystem::path file_of(const Digest& secret) const;

  std::filesystem::path own_;
};

}  // namespace ratchetlog::mirror
