// encrypted = title ‖ stretching ‖ nonce ‖ XChaCha20-Poly1305(key, nonce, plain, with context)
// stretching = passes ‖ KiB ‖ salt,   key ‖ nonce key = Argon2id(passphrase, stretching)
// nonce      = BLAKE2b(nonce key; length of context ‖ context ‖ plain)
#include "ratchetlog/sign/passphrase.hpp"

#include <fcntl.h>
#include <sodium.h>

#include <map>
#include <mutex>

#include "libsign/core/sodium.hpp"
#include "libsign/core/state.hpp"
#include "libsign/core/traces.hpp"
#include "libsign/files/file_io.hpp"
#include "libsign/files/text.hpp"

namespace ratchetlog::sign {
namespace {

constexpr std::string_view kEncryptedTitle = "ratchetlog encrypted 1\n";
constexpr std::size_t kStretchingSize = 8 + 8 + crypto_pwhash_argon2id_SALTBYTES;
constexpr std::size_t kCipherKeySize = crypto_aead_xchacha20poly1305_ietf_KEYBYTES;
constexpr std::size_t kCipherNonceSize = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
static_assert(Passphrase::kOverhead == kEncryptedTitle.size() + kStretchingSize + kCipherNonceSize +
                                           crypto_aead_xchacha20poly1305_ietf_ABYTES);

// A file may ask for more than is written today, but not for enough to stall its reader.
constexpr std::uint64_t kStretchPasses = 3;
constexpr std::uint64_t kMostStretchPasses = 16;
constexpr std::uint64_t kStretchKibibytes = 64 << 10;
constexpr std::uint64_t kMostStretchKibibytes = 1 << 20;

Buffer new_stretching() {
  return joined({big_endian(kStretchPasses), big_endian(kStretchKibibytes),
                 Secret::random(crypto_pwhash_argon2id_SALTBYTES).expose()});
}

Secret stretch(Bytes passphrase, Bytes stretching) {
  StateReader fields(stretching);
  const std::uint64_t passes = fields.number();
  const std::uint64_t kibibytes = fields.number();
  if (passes < 1 || passes > kMostStretchPasses || kibibytes < 8 || kibibytes > kMostStretchKibibytes)
    throw KeyError(KeyError::Cause::kDamaged, "its encryption asks for an impossible amount of work");
  Secret keys(2 * kCipherKeySize);
  if (crypto_pwhash(keys.expose_for_writing().data(), keys.size(), text_of(passphrase).data(),
                    passphrase.size(), fields.take(crypto_pwhash_argon2id_SALTBYTES).data(), passes,
                    kibibytes << 10, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw Error("stretching the passphrase needs " + std::to_string(kibibytes >> 10) + " MiB of memory");
  }
  return keys;
}

void derive_nonce(std::span<std::uint8_t> nonce, Bytes key, Bytes plain, Bytes context) {
  crypto_generichash_state hash;
  crypto_generichash_init(&hash, key.data(), key.size(), nonce.size());
  const auto length = big_endian(context.size());
  for (const Bytes part : {Bytes(length), context, plain})
    crypto_generichash_update(&hash, part.data(), part.size());
  crypto_generichash_final(&hash, nonce.data(), nonce.size());
}

}  // namespace

bool is_encrypted(Bytes bytes) { return text_of(bytes).starts_with(kEncryptedTitle); }

struct Passphrase::Parts {
  Secret typed;
  std::mutex mutex;
  std::map<std::string, Secret> stretched;  // By stretching.
  Buffer for_writing;                       // A stretching, once one is chosen.

  Bytes keys_for(Bytes stretching) {
    Secret& keys = stretched[std::string(text_of(stretching))];
    if (keys.empty()) keys = without_traces(kDeepStack, [&] { return stretch(typed.expose(), stretching); });
    return keys.expose();
  }
};

Passphrase::Passphrase(Bytes saved) : parts_(std::make_unique<Parts>()) {
  start_sodium();
  if (saved.size() > kMaxSize) {
    throw KeyError(KeyError::Cause::kPassphrase,
                   "the passphrase has more than " + std::to_string(kMaxSize) + " bytes");
  }
  parts_->typed = as_typed(saved);
  if (parts_->typed.empty()) throw KeyError(KeyError::Cause::kPassphrase, "the passphrase is empty");
}

Passphrase::~Passphrase() = default;

PassphrasePtr Passphrase::read(const std::filesystem::path& file) {
  const Secret saved = OpenFile(file, O_RDONLY).read(kMaxSize + 1);
  try {
    return std::make_shared<Passphrase>(saved.expose());
  } catch (const KeyError& error) {
    throw KeyError(error.cause(), file.string() + ": " + error.what());
  }
}

Secret Passphrase::encrypt(Bytes plain, Bytes context) {
  const std::scoped_lock lock(parts_->mutex);
  if (parts_->for_writing.empty()) parts_->for_writing = new_stretching();
  const Bytes keys = parts_->keys_for(parts_->for_writing);
  const Buffer header = joined({bytes_of(kEncryptedTitle), parts_->for_writing});

  Secret encrypted(kOverhead + plain.size());
  std::ranges::copy(header, encrypted.expose_for_writing().begin());
  const std::span nonce = encrypted.expose_for_writing().subspan(header.size(), kCipherNonceSize);
  without_traces(kSigningStack, [&] {
    derive_nonce(nonce, keys.last(kCipherKeySize), plain, context);
    crypto_aead_xchacha20poly1305_ietf_encrypt(nonce.data() + nonce.size(), nullptr, plain.data(),
                                               plain.size(), context.data(), context.size(), nullptr,
                                               nonce.data(), keys.data());
  });
  return encrypted;
}

Secret Passphrase::decrypt(Bytes encrypted, Bytes context) {
  if (!is_encrypted(encrypted) || encrypted.size() < kOverhead)
    throw KeyError(KeyError::Cause::kDamaged, "what is encrypted is not whole");
  const Bytes stretching = encrypted.subspan(kEncryptedTitle.size(), kStretchingSize);
  const Bytes nonce = encrypted.subspan(kEncryptedTitle.size() + kStretchingSize, kCipherNonceSize);
  const Bytes sealed = encrypted.subspan(kEncryptedTitle.size() + kStretchingSize + kCipherNonceSize);

  const std::scoped_lock lock(parts_->mutex);
  const Bytes keys = parts_->keys_for(stretching);
  Secret plain(encrypted.size() - kOverhead);
  const int failed = without_traces(kSigningStack, [&] {
    return crypto_aead_xchacha20poly1305_ietf_decrypt(plain.expose_for_writing().data(), nullptr, nullptr,
                                                      sealed.data(), sealed.size(), context.data(),
                                                      context.size(), nonce.data(), keys.data());
  });
  if (failed != 0) throw KeyError(KeyError::Cause::kPassphrase, "wrong passphrase");
  if (parts_->for_writing.empty()) parts_->for_writing = to_buffer(stretching);
  return plain;
}

}  // namespace ratchetlog::sign
