// `ratchetlogctl invite`, on a mirror.
#include <sys/stat.h>

#include "daemon/cli/ctl/commands.hpp"
#include "daemon/config/assignment.hpp"
#include "daemon/mirror/http/invitations.hpp"
#include "daemon/seal/host.hpp"
#include "schema/base/calendar.hpp"
#include "schema/log/format/public_key.hpp"

namespace ratchetlog {
namespace {

struct InviteArguments {
  std::string keys = "/var/lib/ratchetlog-mirror/keys";
  std::string url;
  std::string uses = "1";
  std::string expires = "1d";
  std::optional<std::string> renew;
  bool revokes = false;
};

void run_invite(const InviteArguments& arguments) {
  const auto typed = [](const char* option, const std::string& value) {
    return Assignment{.origin = "invite", .key = option, .value = value};
  };
  Host host;
  const mirror::InvitationFolder folder(arguments.keys);
  mirror::JoinToken token{folder.address(), host.random_digest()};
  if (arguments.revokes) return fmt::print("tokens revoked: {}\n", folder.remove_expiring_by(INT64_MAX));

  if (!arguments.url.empty())
    token.address.url = arguments.url.substr(0, arguments.url.find_last_not_of('/') + 1);
  if (!mirror::is_plain_mirror_url(token.address.url))
    throw Error("--url: {:?} is not of the form https://HOST:PORT", token.address.url);
  if (token.address.pin && !token.address.url.starts_with("https://"))
    throw Error("--url: this mirror speaks only https://");
  if (arguments.renew && !is_log_name(*arguments.renew))
    throw Error("--renew: {:?} is no log's name", *arguments.renew);
  const mirror::Invitation invitation{
      host.wall() + typed("--expires", arguments.expires).duration(kSecond, 366 * kDay),
      static_cast<std::int64_t>(typed("--uses", arguments.uses).count(1, 1'000'000)),
      arguments.renew.value_or("")};
  folder.remove_expiring_by(host.wall());
  umask(022);  // The mirror reads the file as another user.
  folder.save(token.secret, invitation);
  fmt::print(
      stderr,
      "This token lets {} {} join {} until {}. Give it to 'ratchetlogctl join' on its standard input.\n",
      invitation.uses_left, invitation.uses_left == 1 ? "host" : "hosts", token.address.url,
      format_for_people(invitation.expires_at));
  fmt::print("{}\n", token.text());
}

}  // namespace

void add_invite_command(CLI::App& app, Target& /*target*/) {
  const auto given = std::make_shared<InviteArguments>();
  CLI::App& command = *app.add_subcommand("invite", "On a mirror: print a token that lets a host join");
  const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  option("--keys", given->keys, "DIR", "The mirror's --keys")->capture_default_str();
  CLI::Option* url =
      option("--url", given->url, "URL", "How hosts reach the mirror (default: by its host name)");
  CLI::Option* uses =
      option("--uses", given->uses, "N", "How many hosts may join with it")->capture_default_str();
  CLI::Option* expires =
      option("--expires", given->expires, "DURATION", "How long it is good for")->capture_default_str();
  CLI::Option* renew =
      option("--renew", given->renew, "NAME", "For a fresh key or a new log of a host that is known")
          ->excludes(uses);
  command.add_flag("--revoke-all", given->revokes, "Make no token, and revoke all that are open")
      ->excludes(url, uses, expires, renew);
  command.callback([given] { run_invite(*given); });
}

}  // namespace ratchetlog
