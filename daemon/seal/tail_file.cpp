#include "daemon/seal/tail_file.hpp"

#include <sodium.h>

#include "schema/files/load.hpp"
#include "schema/log/format/secret_key.hpp"

namespace ratchetlog {

bool TailFile::recover(const Digest& commitment, StoreQueries& store) {
  const std::optional<TailRow> row = store.tail();
  if (!row) return false;
  // The secret keeps its slot, so that a torn save() cannot lose it.
  const auto take_from = [&](const sign::Secret& candidates) {
    const Bytes secret = opening_secret(commitment, row->token, candidates.expose());
    if (secret.empty()) return false;
    current_ = secret.data() == candidates.expose().data() ? 0 : 1;
    std::ranges::copy(secret, writable_slot(current_).begin());
    return true;
  };
  // A file that is there but cannot be read is a fault to mend, not a break in the log.
  std::error_code absent;
  const bool has_file = std::filesystem::file_size(path_, absent) == kTailFileSize;
  return (has_file && take_from(read_secret_file(path_, kTailFileSize))) ||
         (row->has_secret && take_from(store.copied_secret()));
}

Bytes TailFile::prepare_next() {
  if (!std::exchange(has_next_, true)) host_.fill_random(writable_slot(1 - current_));
  save();
  return slot(1 - current_);
}

void TailFile::drop_next() {
  sodium_memzero(writable_slot(1 - current_).data(), kPeriodSecretSize);
  save();
  has_next_ = false;
}

void TailFile::move_on() {
  sodium_memzero(writable_slot(current_).data(), kPeriodSecretSize);
  current_ = 1 - current_;
  has_next_ = false;
}

void TailFile::save() {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(path_, absent);
  if (!absent && size > kTailFileSize) std::filesystem::remove(path_);  // Not one of ours.
  host_.write_durably(path_, slots_.expose(), kGroupMayRead);
}

}  // namespace ratchetlog
