#include "daemon/mirror/http/invitations.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ratchetlog/sign/sha256.hpp>

#include "daemon/files/note_file.hpp"
#include "daemon/seal/folder.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog::mirror {
namespace {

std::optional<Invitation> read_invitation(const std::filesystem::path& file) {
  const std::vector<std::string> lines = read_note(file);
  if (lines.size() < 2) return std::nullopt;
  return Invitation{parse_count(lines[0]).value_or(0), parse_count(lines[1]).value_or(0),
                    lines.size() > 2 ? lines[2] : ""};
}

}  // namespace

void InvitationFolder::create() const {
  for (const std::filesystem::path& folder : {own_, own_ / "invitations"})
    require_io(mkdir(folder.c_str(), 0700) == 0 || errno == EEXIST, folder);
}

void InvitationFolder::save_address(const MirrorAddress& address) const {
  write_note(own_ / "address", fmt::format("{}\n{}\n", address.url, address.pin ? to_hex(*address.pin) : ""));
}

MirrorAddress InvitationFolder::address() const {
  std::error_code error;
  if (!std::filesystem::exists(own_ / "address", error) && !error) {
    throw Error("{}: no mirror has run with these keys and the right to add to them; start it first",
                own_.parent_path().string());
  }
  const std::vector<std::string> lines = tidy_lines(read_small_file(own_ / "address", 4096));
  if (lines.empty()) throw Error("{}: is empty; restart the mirror", (own_ / "address").string());
  return {lines[0], lines.size() > 1 ? digest_from_hex(lines[1]) : std::nullopt};
}

std::filesystem::path InvitationFolder::file_of(const Digest& secret) const {
  return own_ / "invitations" / to_hex(sign::Sha256().update(secret).finish());
}

Descriptor InvitationFolder::lock() const {
  const std::filesystem::path path = own_ / "invitations";
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  require_io(folder && flock(folder.get(), LOCK_EX) == 0, path);
  return folder;
}

void InvitationFolder::save(const Digest& secret, const Invitation& invitation) const {
  write_whole_file(
      file_of(secret),
      fmt::format("{}\n{}\n{}\n", invitation.expires_at, invitation.uses_left, invitation.renews),
      kAnyoneMayRead);
}

std::optional<Invitation> InvitationFolder::find(const Digest& secret, Micros now) const {
  std::optional<Invitation> found = read_invitation(file_of(secret));
  return found && now < found->expires_at ? found : std::nullopt;
}

std::size_t InvitationFolder::remove_expiring_by(Micros time) const {
  const Descriptor held = lock();
  std::size_t removed = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator each(own_ / "invitations", error), end; each != end;
       each.increment(error)) {
    // Root runs this in the mirror's folder, which a link could turn into any other.
    if (!digest_from_hex(each->path().filename().string())) continue;
    const std::optional<Invitation> invitation = read_invitation(*each);
    if (!invitation || invitation->expires_at > time) continue;
    require_io(unlink(each->path().c_str()) == 0 || errno == ENOENT, *each);
    ++removed;
  }
  if (error) throw Error("{}: {}", own_.string(), error.message());
  if (removed > 0) sync_path(own_ / "invitations");
  return removed;
}

}  // namespace ratchetlog::mirror
