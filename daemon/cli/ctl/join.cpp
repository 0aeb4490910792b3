// `ratchetlogctl join`, on a host: hands the log's public keys to a mirror, and has the daemon ship there.
// The token is read from a file or a pipe, so that no process list shows it, and it is kept nowhere.
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/cli/ctl/commands.hpp"
#include "daemon/config/config.hpp"
#include "daemon/control/client.hpp"
#include "daemon/files/file_name.hpp"
#include "daemon/mirror/http/token.hpp"
#include "daemon/output/mirror/mirror_client.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/files/load.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kUsualConfigFile = "/etc/ratchetlog/ratchetlog.toml";
constexpr std::size_t kMaxTokenFile = 16 << 10;

struct JoinArguments {
  std::optional<std::filesystem::path> token_file;
  std::optional<std::filesystem::path> config;
};

mirror::JoinToken read_join_token(const std::optional<std::filesystem::path>& file) {
  if (file && *file != "-") return parse_small_file(*file, kMaxTokenFile, mirror::JoinToken::parse);
  const bool is_typed = isatty(STDIN_FILENO) == 1;
  if (is_typed) std::fputs("Paste the token: ", stderr);
  std::string text;
  for (int byte = 0;
       text.size() < kMaxTokenFile && (byte = std::getchar()) != EOF && !(is_typed && byte == '\n');)
    text += static_cast<char>(byte);
  return mirror::JoinToken::parse(text);
}

// The first key and the fresh ones. Successors need no introduction, as the log's own seals name them.
std::vector<PublicKeyFile> keys_to_hand_over(const Folder& folder) {
  std::vector<PublicKeyFile> keys{load_public_key(folder.public_key())};
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder.path)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("public-") || !name.ends_with(".key")) continue;
    PublicKeyFile key = load_public_key(entry);
    if (key.is_fresh() && key.log() == keys.front().log()) keys.push_back(std::move(key));
  }
  return keys;
}

void hand_over_keys(const mirror::JoinToken& token, const std::vector<PublicKeyFile>& keys) {
  ByteWriter body;
  for (const PublicKeyFile& key : keys) body.counted(bytes_of(key.text()));
  const std::atomic<bool> never = false;
  naming_in_errors(token.address.url, [&] {
    output::MirrorClient({.url = token.address.url, .pin = token.address.pin})
        .post(wire::kJoinPath, keys.front().log(), token.secret, body.view(), never);
  });
}

// Made before the token is spent, so that a lack of rights wastes none.
std::filesystem::path writable_drop_in_folder(const std::filesystem::path& config) {
  std::filesystem::path folder = config.parent_path() / "conf.d";
  std::error_code error;
  if (std::filesystem::create_directories(folder, error))
    std::filesystem::permissions(folder, std::filesystem::perms(0755), error);
  if (error) throw Error("{}: {}", folder.string(), error.message());
  require_io(access(folder.c_str(), W_OK) == 0, folder);
  return folder;
}

void tell_daemon(const Folder& folder, const std::string& url, bool was_changed) {
  if (!daemon_is_listening(folder)) return fmt::print("The daemon will ship there when it starts.\n");
  if (was_changed) return fmt::print("The mirror's pin has changed, so restart the daemon.\n");
  ask_daemon(folder, "reload");
  ask_daemon(folder, kPingRequest);  // By its answer, the new destination has begun.
  if (ask_daemon(folder, "status json").find(fmt::format("\"destination\":\"{}\"", url)) == std::string::npos)
    throw Error("the running daemon has not taken the setting; restart it, with the configuration file");
  fmt::print("The daemon is shipping there; 'ratchetlogctl status' shows how far it has got.\n");
}

void run_join(const JoinArguments& arguments, const std::optional<std::filesystem::path>& dir) {
  const mirror::JoinToken token = read_join_token(arguments.token_file);
  const std::string& url = token.address.url;
  const Config config = load_config({.file = arguments.config});
  const Folder folder{dir.value_or(config.dir)};
  folder.require_log();
  const std::vector<PublicKeyFile> keys = keys_to_hand_over(folder);
  umask(022);  // The daemon reads the setting as another user, and does not start if it cannot.
  const std::filesystem::path file =
      writable_drop_in_folder(arguments.config.value_or(kUsualConfigFile)) /
      fmt::format("ship-{}.toml", as_file_name(url.substr(url.find("://") + 3)));
  const auto& destinations = config.destinations.ship_to;
  const auto earlier = std::ranges::find(destinations, url, &DestinationUrl::text);
  const bool is_set = earlier != destinations.end();
  const Assignment* earlier_pin = is_set ? earlier->option("pin") : nullptr;
  const bool is_changed =
      is_set &&
      token.address.pin != (earlier_pin != nullptr ? digest_from_hex(earlier_pin->value) : std::nullopt);
  if (is_changed && !earlier->url.origin.starts_with(file.string()))
    earlier->url.reject(
        fmt::format("names this mirror with another pin; make it {:?}, or remove it", token.address.text()));

  hand_over_keys(token, keys);
  if (!is_set || is_changed)
    write_whole_file(
        file, fmt::format("# Written by 'ratchetlogctl join'.\nship.to = [\"{}\"]\n", token.address.text()),
        kAnyoneMayRead);
  fmt::print("The log {} ({:.16}) has joined {}.\n", keys.front().name, keys.front().fingerprint(), url);
  tell_daemon(folder, url, is_changed);
}

}  // namespace

void add_join_command(CLI::App& app, Target& target) {
  const auto given = std::make_shared<JoinArguments>();
  CLI::App& command = *app.add_subcommand("join", "On a host: take a mirror's token, and ship the log there");
  command.add_option("--token-file", given->token_file, "What 'invite' printed (default: standard input)")
      ->type_name("FILE");
  command
      .add_option("--config", given->config,
                  "The daemon's configuration; the setting goes into conf.d beside it")
      ->type_name("FILE")
      ->default_str(std::string(kUsualConfigFile));
  const CLI::Option* dir =
      command.add_option("--dir", target.folder.path, "The log's folder (default: as configured)")
          ->type_name("DIR");
  command.callback([given, dir, &app, &target] {
    run_join(*given,
             dir->count() + app.count("--dir") > 0 ? std::optional(target.folder.path) : std::nullopt);
  });
}

}  // namespace ratchetlog
