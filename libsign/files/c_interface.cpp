// sign.h, over DocumentKey.
#include <mutex>
#include <new>

#include "ratchetlog/sign/document_key.hpp"
#include "ratchetlog/sign/sha256.hpp"
#include "ratchetlog/sign/sign.h"
#include "version.hpp"

struct ratchetlog_sign_key {
  ratchetlog::sign::DocumentKey document_key;
  std::string last_signature;
};

namespace ratchetlog::sign::c_interface {
namespace {

// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> last_error{};

int report(int status, std::string_view text) noexcept {
  last_error[text.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

int status_of(KeyError::Cause cause) {
  switch (cause) {
    case KeyError::Cause::kFile: return RATCHETLOG_SIGN_FILE_ERROR;
    case KeyError::Cause::kInUse: return RATCHETLOG_SIGN_IN_USE;
    case KeyError::Cause::kPassphrase: return RATCHETLOG_SIGN_PASSPHRASE;
    case KeyError::Cause::kDamaged: return RATCHETLOG_SIGN_DAMAGED;
    case KeyError::Cause::kNewerFormat: return RATCHETLOG_SIGN_NEWER_FORMAT;
    case KeyError::Cause::kSpent: return RATCHETLOG_SIGN_SPENT;
  }
  return RATCHETLOG_SIGN_FAILED;
}

template <typename Work>
int guarded(Work work) noexcept {
  try {
    work();
    return RATCHETLOG_SIGN_OK;
  } catch (const KeyError& error) {
    return report(status_of(error.cause()), error.what());
  } catch (const std::bad_alloc&) {
    return report(RATCHETLOG_SIGN_FAILED, "out of memory");
  } catch (const std::exception& error) {
    return report(RATCHETLOG_SIGN_FAILED, error.what());
  } catch (...) {
    return report(RATCHETLOG_SIGN_FAILED, "a plugin threw an exception");
  }
}

template <typename Value>
Value* required(Value* pointer, const char* name) {
  if (pointer == nullptr) throw Error(std::string("the argument '") + name + "' is NULL");
  return pointer;
}

Bytes bytes_at(const void* data, std::size_t size, const char* name) {
  return size == 0 ? Bytes() : Bytes(static_cast<const std::uint8_t*>(required(data, name)), size);
}

Digest hash_of_message(const void* message, std::size_t size) {
  return Sha256().update(bytes_at(message, size, "message")).finish();
}

PassphrasePtr passphrase_at(const void* passphrase, std::size_t size) {
  if (passphrase == nullptr && size == 0) return nullptr;
  return std::make_shared<Passphrase>(bytes_at(passphrase, size, "passphrase"));
}

struct SharedRegistry {
  std::mutex mutex;
  Registry registry;
};

SharedRegistry& shared_registry() {
  static SharedRegistry shared;
  return shared;
}

Registry known_schemes() {
  const std::scoped_lock lock(shared_registry().mutex);
  return shared_registry().registry;
}

}  // namespace

// With C linkage these are the functions of sign.h, whatever their namespace.
extern "C" {

const char* ratchetlog_sign_version() { return RATCHETLOG_VERSION; }
const char* ratchetlog_sign_error() { return last_error.data(); }

int ratchetlog_sign_load_plugin(const char* path) {
  return guarded([&] {
    const std::scoped_lock lock(shared_registry().mutex);
    shared_registry().registry.load_plugin(required(path, "path"));
  });
}

int ratchetlog_sign_generate(const char* scheme, ratchetlog_sign_key** key) {
  return guarded([&] {
    *required(key, "key") = nullptr;
    *key = new ratchetlog_sign_key{
        DocumentKey::generate(known_schemes().parse(scheme == nullptr ? kDefaultSpec : scheme))};
  });
}

int ratchetlog_sign_save(ratchetlog_sign_key* key, const char* path, const void* passphrase,
                         size_t passphrase_size) {
  return guarded([&] {
    required(key, "key")
        ->document_key.save(required(path, "path"), passphrase_at(passphrase, passphrase_size));
  });
}

int ratchetlog_sign_load(const char* path, const void* passphrase, size_t passphrase_size,
                         ratchetlog_sign_key** key) {
  return guarded([&] {
    *required(key, "key") = nullptr;
    *key = new ratchetlog_sign_key{DocumentKey::load(
        required(path, "path"), passphrase_at(passphrase, passphrase_size), known_schemes())};
  });
}

void ratchetlog_sign_free(ratchetlog_sign_key* key) { delete key; }

int ratchetlog_sign_sign(ratchetlog_sign_key* key, const void* message, size_t message_size,
                         const char** signature) {
  return guarded([&] {
    *required(signature, "signature") = nullptr;
    std::string text = required(key, "key")->document_key.sign(hash_of_message(message, message_size));
    key->last_signature = std::move(text);
    *signature = key->last_signature.c_str();
  });
}

int ratchetlog_sign_update(ratchetlog_sign_key* key) {
  return guarded([&] { required(key, "key")->document_key.update(); });
}

int ratchetlog_sign_update_to(ratchetlog_sign_key* key, uint64_t period) {
  return guarded([&] { required(key, "key")->document_key.update_to(period); });
}

int ratchetlog_sign_verify(const char* public_key, const void* message, size_t message_size,
                           const char* signature, uint64_t first_period, uint64_t last_period,
                           uint64_t* period) {
  DocumentVerdict verdict;
  const int status = guarded([&] {
    verdict = verify_document(required(public_key, "public_key"), hash_of_message(message, message_size),
                              required(signature, "signature"), {first_period, last_period}, known_schemes());
  });
  if (status != RATCHETLOG_SIGN_OK) return status;
  if (!verdict.period) return report(RATCHETLOG_SIGN_BAD_SIGNATURE, verdict.refusal);
  if (period != nullptr) *period = *verdict.period;
  return verdict.accepted() ? RATCHETLOG_SIGN_OK : report(RATCHETLOG_SIGN_WRONG_PERIOD, verdict.refusal);
}

const char* ratchetlog_sign_public_key(const ratchetlog_sign_key* key) {
  return key == nullptr ? nullptr : key->document_key.public_key().c_str();
}

uint64_t ratchetlog_sign_period(const ratchetlog_sign_key* key) {
  return key == nullptr ? 0 : key->document_key.key().period();
}

uint64_t ratchetlog_sign_periods(const ratchetlog_sign_key* key) {
  return key == nullptr ? 0 : key->document_key.key().scheme()->periods();
}

uint64_t ratchetlog_sign_signatures_left(const ratchetlog_sign_key* key) {
  return key == nullptr ? 0 : key->document_key.key().signatures_left();
}

}  // extern "C"
}  // namespace ratchetlog::sign::c_interface
