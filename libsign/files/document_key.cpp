#include "ratchetlog/sign/document_key.hpp"

#include <charconv>

#include "libsign/core/hash.hpp"
#include "libsign/files/key_format.hpp"
#include "libsign/files/locked_key_file.hpp"
#include "libsign/files/text.hpp"

namespace ratchetlog::sign {
namespace {

Digest document_message(const Digest& document) { return tagged_hash("document", document); }

std::string describe_periods(PeriodRange range) {
  const std::string first = std::to_string(range.first);
  if (range.first == range.last) return "period " + first;
  return "periods " + first + (range.last == kUnlimited ? " and later" : " to " + std::to_string(range.last));
}

}  // namespace

struct DocumentKey::Parts {
  SigningKey key;
  std::string public_key;
  pid_t process = getpid();
  std::unique_ptr<LockedKeyFile> file;
  PassphrasePtr passphrase;
  bool owes_save = false;
  std::uint64_t saved_period = 0;
  std::optional<std::uint64_t> checked_period;  // The latest in which a signature was seen to verify.

  // A forked child shares the lock, and has a copy of the key.
  void require_own_process() const {
    if (getpid() != process)
      throw KeyError(KeyError::Cause::kInUse, "the key belongs to the process that this one was forked from");
  }

  void save_if_owed() {
    if (owes_save && file) file->write(encode_key_file(key, passphrase.get()));
    owes_save = false;
    saved_period = key.period();
  }

  void require_not_exhausted() const {
    if (!key.exhausted()) return;
    throw KeyError(KeyError::Cause::kSpent, "the key is exhausted: " + key.scheme()->spec() +
                                                " has no period after " + std::to_string(key.period() - 1));
  }
};

DocumentKey::DocumentKey(SigningKey key) : parts_(std::make_unique<Parts>(Parts{.key = std::move(key)})) {
  parts_->public_key = kPublicKeyForm.write(parts_->key.scheme()->spec(), parts_->key.public_key());
  parts_->saved_period = parts_->key.period();
}

DocumentKey::DocumentKey(DocumentKey&&) noexcept = default;
DocumentKey& DocumentKey::operator=(DocumentKey&&) noexcept = default;
DocumentKey::~DocumentKey() = default;

DocumentKey DocumentKey::generate(SchemePtr scheme, const Progress& progress) {
  return DocumentKey(SigningKey::generate(std::move(scheme), Secret::random(kSeedSize), progress));
}

DocumentKey DocumentKey::load(const std::filesystem::path& file, PassphrasePtr passphrase,
                              const Registry& registry, SecretFile::Disk disk) {
  auto locked = std::make_unique<LockedKeyFile>(file, LockedKeyFile::Mode::kOpen, std::move(disk));
  Secret content = locked->read();
  DocumentKey loaded([&] {
    try {
      return KeyFileFields::parse(content.expose()).open(passphrase.get(), registry);
    } catch (const KeyError& error) {
      throw KeyError(error.cause(), file.string() + ": " + error.what());
    } catch (const Error& error) {
      throw Error(file.string() + ": " + error.what());
    }
  }());
  locked->recover(std::move(content));
  loaded.parts_->file = std::move(locked);
  loaded.parts_->passphrase = std::move(passphrase);
  return loaded;
}

void DocumentKey::save(const std::filesystem::path& file, PassphrasePtr passphrase) {
  Parts& parts = *parts_;
  parts.require_own_process();
  if (parts.file) {
    if (!parts.file->is(file)) {
      throw Error("the key is kept in " + parts.file->path().string() +
                  ", and a second copy would outlive its period");
    }
    parts.passphrase = std::move(passphrase);
    parts.owes_save = true;
    return parts.save_if_owed();
  }

  Secret content = encode_key_file(parts.key, passphrase.get());
  auto locked =
      std::make_unique<LockedKeyFile>(file, LockedKeyFile::Mode::kCreate, SecretFile::system_disk());
  try {
    locked->write(std::move(content));
  } catch (...) {
    locked->remove();
    throw;
  }
  parts.file = std::move(locked);
  parts.passphrase = std::move(passphrase);
}

std::string DocumentKey::sign(const Digest& document) {
  Parts& parts = *parts_;
  parts.require_own_process();
  parts.save_if_owed();  // First, so that a disk which stays full costs only one one-time key.
  parts.require_not_exhausted();
  const std::uint64_t period = parts.key.period();
  if (parts.key.signatures_left() == 0) {
    throw KeyError(KeyError::Cause::kSpent,
                   "period " + std::to_string(period) + " has no signature left; update the key");
  }

  const Digest message = document_message(document);
  parts.owes_save = parts.key.scheme()->signing_changes_state();
  const Signature signature = parts.key.sign(message);
  parts.save_if_owed();
  if (parts.checked_period != period &&
      !VerifyingKey(parts.key.scheme(), parts.key.public_key()).accepts(period, message, signature.bytes)) {
    throw Error(parts.key.scheme()->spec() + " made a signature in period " + std::to_string(period) +
                " that does not verify");
  }
  parts.checked_period = period;
  return kSignatureForm.write(std::to_string(period), signature.bytes);
}

void DocumentKey::update() {
  const std::uint64_t period = parts_->key.period();
  if (parts_->saved_period < period) return update_to(period);
  parts_->require_not_exhausted();
  update_to(period + 1);
}

void DocumentKey::update_to(std::uint64_t period) {
  Parts& parts = *parts_;
  parts.require_own_process();
  const Scheme& scheme = *parts.key.scheme();
  if (period < parts.key.period()) {
    throw Error("the key is in period " + std::to_string(parts.key.period()) + ", and cannot go back to " +
                std::to_string(period));
  }
  if (period > scheme.periods()) {
    throw KeyError(KeyError::Cause::kSpent,
                   scheme.spec() + " has no period after " + std::to_string(scheme.periods() - 1));
  }
  while (parts.key.period() < period) {
    parts.owes_save = true;
    parts.key.update();
  }
  parts.save_if_owed();
}

const std::string& DocumentKey::public_key() const { return parts_->public_key; }
const SigningKey& DocumentKey::key() const { return parts_->key; }

DocumentVerdict verify_document(std::string_view public_key, const Digest& document,
                                std::string_view signature, PeriodRange accepted, const Registry& registry) {
  if (accepted.first > accepted.last) throw Error("the first accepted period is after the last");
  const TextForm::Content key = kPublicKeyForm.read(public_key);
  SchemePtr scheme = registry.parse(key.value);
  VerifyingKey verifier = [&] {
    try {
      return VerifyingKey(std::move(scheme), key.bytes);
    } catch (const Error& error) {
      throw KeyError(KeyError::Cause::kDamaged, std::string("damaged verifying key: ") + error.what());
    }
  }();

  TextForm::Content claim;
  try {
    claim = kSignatureForm.read(signature);
  } catch (const KeyError& error) {
    if (error.cause() != KeyError::Cause::kDamaged) throw;
    return {.refusal = error.what()};
  }
  std::uint64_t period = 0;
  std::from_chars(claim.value.data(), claim.value.data() + claim.value.size(), period);
  if (std::to_string(period) != claim.value) return {.refusal = "damaged signature: its period is no number"};
  if (!verifier.accepts(period, document_message(document), claim.bytes))
    return {.refusal = "the signature is not this key's, or not for this content"};
  if (period >= accepted.first && period <= accepted.last) return {.period = period};
  return {period, "it was signed in period " + claim.value + ", and only " + describe_periods(accepted) +
                      " can be accepted"};
}

}  // namespace ratchetlog::sign
