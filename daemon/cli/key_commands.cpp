#include "daemon/cli/key_commands.hpp"

#include <thread>

#include "daemon/control/client.hpp"
#include "daemon/retention/officer.hpp"
#include "daemon/seal/create.hpp"
#include "daemon/seal/pacer.hpp"
#include "daemon/seal/step_file.hpp"
#include "daemon/service/service.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {
namespace {

constexpr unsigned kLeastSecurityBits = 128;

// Silent unless the key takes a while. On a terminal it redraws one line; elsewhere it prints each tenth.
class KeyProgress {
 public:
  KeyProgress() = default;
  KeyProgress(const KeyProgress&) = delete;
  KeyProgress& operator=(const KeyProgress&) = delete;
  ~KeyProgress() {
    if (on_terminal_ && shown_ >= 0) std::fputs("\r\033[K", stderr);
  }

  void show(double done) {
    const int step = on_terminal_ ? 1 : 10;
    const int percent = static_cast<int>(100 * done) / step * step;
    if (percent == shown_ || Clock().since_boot() - began_ < kSecond) return;
    shown_ = percent;
    fmt::print(stderr, "Generating the key: {}%{}", percent, on_terminal_ ? "\r" : "\n");
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  Micros began_ = Clock().since_boot();
  int shown_ = -1;
};

sign::SchemePtr choose_scheme(const Target& target, const KeyOptions& options, std::string_view otherwise) {
  sign::SchemePtr scheme = registry_with(target.plugins).parse(options.scheme ? *options.scheme : otherwise);
  if (scheme->security_bits() < kLeastSecurityBits && !options.allow_weak) {
    throw Error(
        "{} gives only {}-bit security; choose larger parameters, or pass --allow-weak for a comparison",
        scheme->spec(), scheme->security_bits());
  }
  return scheme;
}

Policy choose_policy(const KeyOptions& options, Policy policy) {
  if (options.officer_key) policy.officer = read_officer_key(*options.officer_key);
  if (!options.min_retention) return policy;
  const auto retention = parse_duration(*options.min_retention);
  if (!retention)
    throw Error("--min-retention: '{}' is not a length of time, such as 90d or 1y", *options.min_retention);
  policy.min_retention = *retention;
  return policy;
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 && is_log_name(name.data()) ? name.data()
                                                                                    : "ratchetlog";
}

sign::SigningKey generate_key(const sign::SchemePtr& scheme, Host& host) {
  KeyProgress progress;
  return sign::SigningKey::generate(scheme, random_seed(host), [&](double done) { progress.show(done); });
}

std::string lifetime_of(const sign::Scheme& scheme) {
  const Micros interval = Pace().interval;
  double amount = static_cast<double>(scheme.periods()) * static_cast<double>(interval) / kMinute;
  const char* unit = "minutes";
  for (const auto& [larger, size] : {std::pair{"hours", 60.0}, {"days", 24.0}, {"years", 365.25}}) {
    if (amount < 2 * size) break;
    amount /= size;
    unit = larger;
  }
  return fmt::format("{} periods, about {:.0f} {} at a key.interval of {}; then the daemon rekeys by itself",
                     scheme.periods(), amount, unit, format_duration(interval));
}

void print_encryption(const Folder& folder) {
  if (folder.passphrase) fmt::print("The secret key is encrypted, and every start needs its passphrase.\n");
}

void hand_over(const Target& target, const std::string& spec) {
  KeyProgress progress;
  std::string answer;
  while (!digest_from_hex(answer = ask_daemon(target.folder, "rekey " + spec))) {
    progress.show(std::stod(answer));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  fmt::print("The old key named its successor and is gone. Verifiers need no new file.\nFingerprint: {}\n",
             answer);
}

void start_afresh(const Target& target, const KeyOptions& options) {
  target.folder.require_log();
  std::optional<FolderLock> lock = FolderLock::try_take(target.folder);
  if (!lock) throw Error("{}: stop the daemon before making a fresh key", target.folder.path.string());

  const PublicKeyFile first_key = load_public_key(target.folder.public_key());
  const Policy policy = choose_policy(options, first_key.policy);
  Host host;
  if (!target.folder.passphrase && KeyFiles(target.folder, host)
                                       .is_encrypted()
                                       .value_or(StepFile::has_room_for_encryption(target.folder))) {
    throw Error(
        "{}: the key was encrypted; pass --passphrase-file with the passphrase that the fresh key is to have",
        target.folder.secret_key().string());
  }
  const auto file = install_fresh_key(*lock, host, first_key, policy,
                                      generate_key(choose_scheme(target, options, first_key.scheme), host));
  // What was not chosen is the first key's, which may not be what the last key had.
  const PublicKeyFile fresh = load_public_key(file);
  fmt::print(
      "Made a fresh key for log {}, whose first key has the fingerprint {}.\n"
      "Scheme:      {}\nRetention:   at least {}\nOfficer:     {}\nPublic key:  {}\nFingerprint: {}\n"
      "Copy it off this host. No seal vouches for it, so verifiers need it as a second --key.\n",
      first_key.name, first_key.fingerprint(), fresh.scheme, format_duration(policy.min_retention),
      policy.officer ? to_hex(*policy.officer) : "none",
      target.folder.later_public_key(fresh.fingerprint()).string(), fresh.fingerprint());
  print_encryption(target.folder);
  std::fflush(stdout);
  // The old key is gone, so from here on the command has not failed.
  try {
    with_own_daemon(std::move(*lock), target, [] {});
  } catch (const Error& error) {
    fmt::print(stderr,
               "ratchetlogctl: {}; the fresh key is in place, and its public file appears once the daemon "
               "has started\n",
               error.what());
  }
}

}  // namespace

void run_init(const Target& target, const KeyOptions& options, const std::optional<std::string>& name,
              Layout layout) {
  const PublicKeyFile description{.name = name.value_or(host_name()), .policy = choose_policy(options, {})};
  if (!is_log_name(description.name)) {
    throw Error("--name: '{}' must be 1 to 200 ASCII characters, with no space or '+'", description.name);
  }
  const sign::SchemePtr scheme = choose_scheme(target, options, sign::kDefaultSpec);
  require_no_log(target.folder);

  Host host;
  Signer signer(description, generate_key(scheme, host));
  const std::string fingerprint = signer.public_key().fingerprint();
  create_log(target.folder, host, std::move(signer), layout);
  fmt::print(
      "Created log {} in {}\nScheme:      {}: {}\nPublic key:  {}\nFingerprint: {}\n"
      "Copy the public key off this host now. It is all that a verifier needs, and an intruder could replace "
      "this copy.\n",
      description.name, target.folder.path.string(), scheme->spec(), lifetime_of(*scheme),
      target.folder.public_key().string(), fingerprint);
  print_encryption(target.folder);
}

void run_rekey(const Target& target, const KeyOptions& options, bool fresh) {
  if (fresh) return start_afresh(target, options);
  if (options.min_retention || options.officer_key) {
    throw Error(
        "a new retention or officer needs --fresh: a key cannot vouch for a change of its own policy");
  }
  const std::string spec = options.scheme ? choose_scheme(target, options, "")->spec() : "";
  bool has_handed_over = false;
  try {
    with_daemon(target, [&] {
      hand_over(target, spec);
      has_handed_over = true;
    });
  } catch (const UnusableKey& error) {
    fmt::print(stderr, "ratchetlogctl: {}; making a fresh key\n", error.cause());
    start_afresh(target, options);
  } catch (const Error& error) {
    if (!has_handed_over) throw;
    fmt::print(stderr, "ratchetlogctl: the key is changed, but the log was not stopped cleanly: {}\n",
               error.what());
  }
}

}  // namespace ratchetlog
