#include "daemon/mirror/http/joining.hpp"

#include "daemon/seal/folder.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog::mirror {
namespace {

constexpr std::size_t kMaxKeysInJoin = 64;

// The log's first key, and then its fresh ones.
std::vector<PublicKeyFile> read_joining_keys(Bytes body, const sign::Registry& registry) {
  std::vector<PublicKeyFile> keys;
  ByteReader in(body);
  try {
    while (!in.rest().empty() && keys.size() < kMaxKeysInJoin)
      keys.push_back(LogKey(PublicKeyFile::parse(text_of(in.counted())), registry).file());
  } catch (const std::exception& error) {
    throw JoinRefused("the mirror cannot use the key: {}", error.what());
  }
  const auto belongs = [&](const PublicKeyFile& key) {
    return key.is_fresh() && key.log() == keys.front().log() && key.name == keys.front().name;
  };
  if (keys.empty() || !in.finished() || keys.front().succession ||
      !std::all_of(keys.begin() + 1, keys.end(), belongs))
    throw JoinRefused("these are not the keys of one log");
  return keys;
}

// `keys` are those that the mirror lacks.
void require_allowed(const Invitation& invitation, const Mirror& mirror,
                     const std::vector<PublicKeyFile>& keys) {
  const PublicKeyFile& key = keys.front();
  if (invitation.uses_left <= 0) throw JoinRefused("the token is used up");
  const auto known = mirror.logs().find(key.log());
  if (!invitation.renews.empty()) {
    if (invitation.renews != key.name || (known != mirror.logs().end() && known->second.name != key.name))
      throw JoinRefused("the token is for a log of another name");
    return;
  }
  // Anyone can make a fresh key for a log whose public key he has seen, even before that log has joined.
  if (known != mirror.logs().end() || keys.back().is_fresh())
    throw JoinRefused("a fresh key needs a token from 'ratchetlogctl invite --renew {}'", key.name);
  const auto has_its_name = [&](const auto& entry) { return entry.second.name == key.name; };
  if (std::ranges::any_of(mirror.logs(), has_its_name))
    throw JoinRefused("the name is taken; to add this log too, use 'ratchetlogctl invite --renew {}'",
                      key.name);
}

}  // namespace

std::vector<std::filesystem::path> join_mirror(const Mirror& mirror, const sign::Registry& registry,
                                               const Digest& secret, Bytes body, Micros now) {
  const InvitationFolder invitations(mirror.options().keys);
  const Descriptor lock = invitations.lock();
  std::optional<Invitation> invitation = invitations.find(secret, now);
  if (!invitation) throw JoinRefused("the token has expired, or was revoked");
  std::vector<PublicKeyFile> keys = read_joining_keys(body, registry);
  if (const auto known = mirror.logs().find(keys.front().log()); known != mirror.logs().end())
    std::erase_if(
        keys, [&](const PublicKeyFile& key) { return known->second.trusted_keys.contains(key.identity()); });
  if (keys.empty()) return {};

  require_allowed(*invitation, mirror, keys);
  // First, so that a crash can waste a use but never add one.
  --invitation->uses_left;
  invitations.save(secret, *invitation);
  std::vector<std::filesystem::path> files;
  for (const PublicKeyFile& key : keys) {
    const std::string fresh = key.succession ? fmt::format("-{:.8}", key.fingerprint()) : "";
    files.push_back(mirror.options().keys / fmt::format("{}{}.key", file_stem_of(key), fresh));
    write_whole_file(files.back(), key.text(), kAnyoneMayRead, IfPresent::kRefuse);
  }
  return files;
}

}  // namespace ratchetlog::mirror
