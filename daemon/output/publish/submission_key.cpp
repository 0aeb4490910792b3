#include "daemon/output/publish/submission_key.hpp"

#include <sodium.h>

#include "daemon/seal/host.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"
#include "schema/files/load.hpp"
#include "schema/log/format/public_key.hpp"

namespace ratchetlog::publish {
namespace {

constexpr std::string_view kSubmissionKeyHeader = "ratchetlog submission key 1";

// The daemon's threads and ratchetlogctl may all try at once.
void make_submission_key(const std::filesystem::path& file) {
  Host host;
  host.write_whole(file, fmt::format("{}\n{}\n", kSubmissionKeyHeader, to_hex(host.random_digest())),
                   kOwnerOnly, IfPresent::kKeep);
}

}  // namespace

SubmissionKey::SubmissionKey(const Folder& log, const std::string& log_name)
    : public_key_{.name = log_name}, secret_(crypto_sign_SECRETKEYBYTES) {
  const std::filesystem::path file = log.path / "submission.key";
  if (access(file.c_str(), F_OK) != 0 && errno == ENOENT) make_submission_key(file);
  const std::vector<std::string> lines = tidy_lines(read_small_file(file, 1024));
  if (!lines.empty()) refuse_newer_format(lines.front(), "submission key", file);
  const auto seed =
      lines.size() == 2 && lines[0] == kSubmissionKeyHeader ? digest_from_hex(lines[1]) : std::nullopt;
  if (!seed) throw Error("{}: damaged; delete it to get a new key, and register that", file.string());
  crypto_sign_seed_keypair(public_key_.key.data(), secret_.expose_for_writing().data(), seed->data());
}

SignatureLine SubmissionKey::sign(std::string_view head) const {
  SignatureLine line{public_key_.name, public_key_.id(), Buffer(crypto_sign_BYTES)};
  crypto_sign_detached(line.signature.data(), nullptr, bytes_of(head).data(), head.size(),
                       secret_.expose().data());
  return line;
}

void print_submission_key(const Folder& log) {
  log.require_log();
  fmt::print("{}\n", SubmissionKey(log, load_public_key(log.public_key()).name).public_key().text());
}

}  // namespace ratchetlog::publish
