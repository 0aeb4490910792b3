#include "daemon/retention/officer.hpp"

#include <openssl/pem.h>

#include "daemon/net/pem_file.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/saved_text.hpp"

namespace ratchetlog {
namespace {

using PemKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using MemoryFile = std::unique_ptr<BIO, decltype(&BIO_free)>;

template <typename Read>
PemKey read_pem(const std::filesystem::path& path, Read read) {
  std::string pem;
  for (const std::string& line : tidy_lines(read_small_file(path, 1 << 16))) pem += line + "\n";
  const MemoryFile input(BIO_new_mem_buf(pem.c_str(), -1), BIO_free);
  PemKey key(read(input.get()), EVP_PKEY_free);
  OPENSSL_cleanse(pem.data(), pem.size());
  if (key && EVP_PKEY_is_a(key.get(), "ED25519") != 1) key.reset();
  return key;
}

Digest public_half_of(const PemKey& key) {
  Digest raw{};
  std::size_t size = raw.size();
  EVP_PKEY_get_raw_public_key(key.get(), raw.data(), &size);
  return raw;
}

Redaction sign_order(const PemKey& key, const std::filesystem::path& secret, const Proof& proof,
                     const CheckedProof& checked, const std::vector<LogKeyPtr>& log_keys,
                     const std::string& reason) {
  if (proof.seal.kind != SealKind::kMessages)
    throw Error("record {} is the daemon's own event, which cannot be redacted", proof.seq);
  const auto pins_it = [&](const LogKeyPtr& each) {
    return each->log() == proof.seal.log && each->file().policy.officer == public_half_of(key);
  };
  if (std::ranges::none_of(log_keys, pins_it))
    throw Error("{}: the log's public key does not pin this officer", secret.string());

  Redaction order{proof.seq, checked.leaf, Clock().wall(), reason, Buffer(Redaction::kSignatureSize)};
  const Buffer statement = order.statement(proof.seal.log);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::size_t size = order.signature.size();
  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), order.signature.data(), &size, statement.data(), statement.size()) != 1) {
    throw Error("OpenSSL could not sign the order");
  }
  return order;
}

}  // namespace

void make_officer_key(const std::filesystem::path& secret, const std::filesystem::path& public_half) {
  if (std::filesystem::weakly_canonical(secret) == std::filesystem::weakly_canonical(public_half)) {
    throw Error("the key and its public half need a file each");
  }
  NewFile public_file(public_half, 0644);
  NewFile secret_file(secret, 0600);
  const PemKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  if (!key) throw Error("OpenSSL could not make an Ed25519 key");
  append_pem(secret_file, [&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  append_pem(public_file, [&](BIO* out) { return PEM_write_bio_PUBKEY(out, key.get()); });
  secret_file.publish();
  public_file.publish();
}

Digest read_officer_key(const std::filesystem::path& path) {
  // The empty passphrase keeps OpenSSL from prompting for one.
  std::array<char, 1> passphrase{};
  const PemKey key =
      read_pem(path, [&](BIO* in) { return PEM_read_bio_PUBKEY(in, nullptr, nullptr, passphrase.data()); });
  if (!key)
    throw Error("{}: not an Ed25519 public key in PEM, as 'ratchetlogctl officer keygen' writes it",
                path.string());
  return public_half_of(key);
}

OrderSigner make_order_signer(const std::filesystem::path& secret, std::vector<LogKeyPtr> log_keys,
                              std::string reason) {
  if (reason.empty() || reason.size() > Redaction::kMaxReason || printable(reason) != reason) {
    throw Error("--reason: must be one line of 1 to {} bytes", Redaction::kMaxReason);
  }
  // OpenSSL asks for the passphrase of an encrypted key.
  const auto key = std::make_shared<const PemKey>(
      read_pem(secret, [](BIO* in) { return PEM_read_bio_PrivateKey(in, nullptr, nullptr, nullptr); }));
  if (!*key)
    throw Error("{}: not an Ed25519 secret key in PEM, or its passphrase was wrong", secret.string());
  return [key, secret, log_keys = std::move(log_keys), reason = std::move(reason)](
             const Proof& proof, const CheckedProof& checked) {
    return sign_order(*key, secret, proof, checked, log_keys, reason);
  };
}

}  // namespace ratchetlog
