#include "daemon/output/publish/submission_key.hpp"

#include <fcntl.h>
#include <sodium.h>

#include "daemon/seal/host.hpp"
#include "daemon/seal/key_files.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"
#include "schema/files/load.hpp"
#include "schema/log/format/public_key.hpp"

namespace ratchetlog::publish {
namespace {

constexpr std::string_view kSubmissionKeyHeader = "ratchetlog submission key 1";
constexpr std::string_view kEncryptedSubmissionKeyHeader = "ratchetlog submission key 2 encrypted";
constexpr std::string_view kSubmissionKeyContext = "submission key";

std::filesystem::path submission_key_file(const Folder& log) { return log.path / "submission.key"; }

bool is_absent(const std::filesystem::path& file) {
  return access(file.c_str(), F_OK) != 0 && errno == ENOENT;
}

std::string submission_key_text(Bytes seed, const sign::PassphrasePtr& passphrase) {
  if (!passphrase) return fmt::format("{}\n{}\n", kSubmissionKeyHeader, to_hex(seed));
  return fmt::format("{}\n{}\n", kEncryptedSubmissionKeyHeader,
                     to_base64(passphrase->encrypt(seed, bytes_of(kSubmissionKeyContext)).expose()));
}

// The seed, or its encryption.
sign::Secret read_submission_key(const std::filesystem::path& file) {
  const std::vector<std::string> lines = tidy_lines(read_small_file(file, 1024));
  if (!lines.empty() && lines[0] == kEncryptedSubmissionKeyHeader) {
    const auto bytes = lines.size() == 2 ? from_base64(lines[1]) : std::nullopt;
    if (bytes && sign::is_encrypted(*bytes) && bytes->size() == sizeof(Digest) + sign::Passphrase::kOverhead)
      return sign::Secret::copy_of(*bytes);
  } else if (!lines.empty()) {
    refuse_newer_format(lines.front(), "submission key", file);
    const auto seed =
        lines.size() == 2 && lines[0] == kSubmissionKeyHeader ? digest_from_hex(lines[1]) : std::nullopt;
    if (seed) return sign::Secret::copy_of(*seed);
  }
  throw Error("{}: damaged; delete it to get a new key, and register that", file.string());
}

// Empty if it is encrypted, and not with this passphrase.
sign::Secret submission_seed_in(const sign::Secret& stored, const sign::PassphrasePtr& passphrase) {
  if (stored.size() == sizeof(Digest)) return sign::Secret::copy_of(stored.expose());
  try {
    return passphrase ? passphrase->decrypt(stored.expose(), bytes_of(kSubmissionKeyContext))
                      : sign::Secret();
  } catch (const sign::KeyError&) {
    return {};
  }
}

sign::Secret require_submission_seed(const sign::Secret& stored, const Folder& log) {
  sign::Secret seed = submission_seed_in(stored, log.passphrase);
  if (!seed.empty()) return seed;
  throw Error(
      "{}: encrypted with a passphrase that was not given; repeat an interrupted 'ratchetlogctl "
      "encrypt-key', or "
      "else delete it to get a new key, and register that",
      submission_key_file(log).string());
}

}  // namespace

SubmissionKey::SubmissionKey(const Folder& log, const std::string& log_name)
    : public_key_{.name = log_name}, secret_(crypto_sign_SECRETKEYBYTES) {
  const std::filesystem::path file = submission_key_file(log);
  if (is_absent(file)) {
    // The daemon's threads and ratchetlogctl may all try at once.
    Host host;
    host.write_whole(file, submission_key_text(host.random_digest(), log.passphrase), kOwnerOnly,
                     IfPresent::kKeep);
  }
  const sign::Secret seed = require_submission_seed(read_submission_key(file), log);
  crypto_sign_seed_keypair(public_key_.key.data(), secret_.expose_for_writing().data(), seed.expose().data());
}

void store_submission_key(const Folder& log, const sign::PassphrasePtr& passphrase) {
  const std::filesystem::path file = submission_key_file(log);
  if (is_absent(file)) return;
  const sign::Secret stored = read_submission_key(file);
  const bool is_encrypted = stored.size() != sizeof(Digest);
  if (passphrase ? is_encrypted && !submission_seed_in(stored, passphrase).empty() : !is_encrypted) return;

  // Replaced whole, so that no crash loses it, and then wiped through a descriptor that outlives its name.
  const Descriptor old(open(file.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC));
  if (!old) fail_on(file);
  Host().write_whole(file, submission_key_text(require_submission_seed(stored, log).expose(), passphrase),
                     kOwnerOnly);
  require_io(sign::overwrite_in_place(old.get(), {}, kOwnerOnly) && fsync(old.get()) == 0, file);
}

SignatureLine SubmissionKey::sign(std::string_view head) const {
  SignatureLine line{public_key_.name, public_key_.id(), Buffer(crypto_sign_BYTES)};
  crypto_sign_detached(line.signature.data(), nullptr, bytes_of(head).data(), head.size(),
                       secret_.expose().data());
  return line;
}

void print_submission_key(const Folder& log) {
  log.require_log();
  // A new one must be stored as the daemon can read it.
  Host host;
  if (log.passphrase || is_absent(submission_key_file(log))) KeyFiles(log, host).require_own_passphrase();
  fmt::print("{}\n", SubmissionKey(log, load_public_key(log.public_key()).name).public_key().text());
}

}  // namespace ratchetlog::publish
