#include "daemon/seal/step_file.hpp"

#include "schema/base/file_io.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {
namespace {

// The seed is there twice, in different sectors, so that one which a power cut tears loses nothing.
constexpr std::size_t kSecondCopy = 4096;
constexpr std::size_t kStepFileSize = kSecondCopy + StepKey::kSeedSize;
constexpr std::size_t kEncryptedSeedSize = StepKey::kSeedSize + sign::Passphrase::kOverhead;
constexpr std::size_t kEncryptedStepFileSize = kSecondCopy + kEncryptedSeedSize;
constexpr std::string_view kStepKeyContext = "step key";

// After this many steps the sealer waits for a sync. That bounds how far a start has to search.
constexpr int kMostUnsyncedSteps = 1024;

}  // namespace

bool StepFile::holds_key(const Folder& folder) {
  const sign::Secret file = read_secret_file(folder.step_key(), kEncryptedStepFileSize);
  return std::ranges::any_of(file.expose(), [](std::uint8_t byte) { return byte != 0; });
}

bool StepFile::has_room_for_encryption(const Folder& folder) {
  return size_of_file(folder.step_key()) == kEncryptedStepFileSize;
}

// Each copy shows by itself whether it is encrypted, as a crash can come while that changes. One that is torn
// gives a key that no seal names.
StepKey StepFile::key_in(Bytes copy) const {
  if (for_reading_ && sign::is_encrypted(copy) && copy.size() >= kEncryptedSeedSize) {
    try {
      return StepKey(
          for_reading_->decrypt(copy.first(kEncryptedSeedSize), bytes_of(kStepKeyContext)).expose());
    } catch (const sign::KeyError&) {  // NOLINT(bugprone-empty-catch): the passphrase has opened secret.key.
    }
  }
  return StepKey(copy.first(StepKey::kSeedSize));
}

bool StepFile::recover(const StepPublicKey& wanted, StoreQueries& store) {
  const auto fits = [](std::uint64_t bytes) {
    return bytes >= kStepFileSize && bytes <= kEncryptedStepFileSize;
  };
  if (!fits(size_of_file(path_))) return false;
  const sign::Secret file = read_secret_file(path_, kEncryptedStepFileSize);
  if (!fits(file.size())) return false;
  std::array copies{key_in(file.expose()), key_in(file.expose().subspan(kSecondCopy))};
  const auto copy_of = [&](const std::optional<StepPublicKey>& key) {
    return std::ranges::find_if(copies, [&](const StepKey& copy) { return copy.public_key() == key; });
  };

  // Back to the seal that names the file's key, and forward again.
  std::vector<Digest> tails;
  auto* copy = copy_of(wanted);
  for (std::int64_t number = RowSpan().last, left = kMostUnsyncedSteps + kSealsPerStepLink + 2;
       copy == copies.end(); --left) {
    const std::optional<SealRow> row = store.newest_seal(number);
    if (!row || left == 0) return false;
    copy = copy_of(row->seal.extensions.step.next_key);
    if (copy == copies.end() && !keeps_step_key(row->seal)) tails.push_back(row->seal.tail);
    number = std::max<std::int64_t>(row->seal.number, 0) - 1;
  }
  StepKey key = std::move(*copy);
  std::ranges::reverse(tails);
  for (const Digest& tail : tails) key = key.next_after(tail);
  if (key.public_key() != wanted) return false;
  key_ = std::move(key);
  return true;
}

const StepKey& StepFile::key() {
  if (!key_) {
    sign::Secret seed(StepKey::kSeedSize);
    host_.fill_random(seed.expose_for_writing());
    key_.emplace(seed.expose());
    unsynced_steps_.reset();
  }
  save();
  return *key_;
}

void StepFile::follow(const Seal& seal) {
  if (seal.stops()) {
    key_.reset();
  } else if (key_ && seal.extensions.step.signature) {
    key_ = key_->next_after(seal.tail);
  } else {
    return;
  }
  const int steps = std::exchange(unsynced_steps_, std::nullopt).value_or(kMostUnsyncedSteps) + 1;
  try {
    if (steps > kMostUnsyncedSteps) return save();
    host_.overwrite(path_, content().expose(), kOwnerOnly);
    // A closing seal waits for its sync, so that none that failed in the background goes unnoticed for long.
    if (seal.closes()) return;
    host_.sync_soon(path_);
    unsynced_steps_ = steps;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the save() that is now owed says why.
  }
}

void StepFile::save() {
  if (!owes_save()) return;
  // Not one of ours, or the zeros that were left when the key was decrypted.
  if (size_of_file(path_) > size()) std::filesystem::remove(path_);
  host_.write_durably(path_, content().expose(), kOwnerOnly);
  unsynced_steps_ = 0;
}

std::size_t StepFile::size() const { return for_writing_ ? kEncryptedStepFileSize : kStepFileSize; }

sign::Secret StepFile::content() const {
  sign::Secret content(size());
  if (key_) {
    const sign::Secret encrypted =
        for_writing_ ? for_writing_->encrypt(key_->expose_seed(), bytes_of(kStepKeyContext)) : sign::Secret();
    const Bytes copy = for_writing_ ? encrypted.expose() : key_->expose_seed();
    for (const std::size_t start : {std::size_t{0}, kSecondCopy})
      std::ranges::copy(copy, content.expose_for_writing().subspan(start).begin());
    sign::wipe_traces();
  }
  return content;
}

}  // namespace ratchetlog
