// The period secret, and its file beside the store. It is not kept in SQLite, whose WAL keeps old pages.
#pragma once

#include "daemon/seal/folder.hpp"
#include "daemon/seal/host.hpp"
#include "schema/store/queries.hpp"

namespace ratchetlog {

class TailFile {
 public:
  TailFile(const Folder& folder, Host& host) : path_(folder.tail()), host_(host) {}

  // Looks for the secret that opens `commitment`, in the file and then in the store. Writes nothing.
  [[nodiscard]] bool recover(const Digest& commitment, StoreQueries& store);

  Bytes current() const { return slot(current_); }

  // Makes the next period's secret durable beside the current one. It stays the same until move_on() or
  // drop_next(), as a commit that seemed to fail may yet have reached the disk with it.
  Bytes prepare_next();

  // Erases the next secret. Requires that no seal which commits to it can still appear.
  void drop_next();

  bool has_next() const { return has_next_; }

  // Makes prepare_next() give this secret.
  void choose_next(Bytes secret) {
    std::ranges::copy(secret, writable_slot(1 - current_).begin());
    has_next_ = true;
  }

  // Forgets the current secret in favour of the next. The file keeps it until save().
  void move_on();
  void save();

 private:
  Bytes slot(std::size_t index) const {
    return slots_.expose().subspan(index * kPeriodSecretSize, kPeriodSecretSize);
  }
  std::span<std::uint8_t> writable_slot(std::size_t index) {
    return slots_.expose_for_writing().subspan(index * kPeriodSecretSize, kPeriodSecretSize);
  }

  std::filesystem::path path_;
  Host& host_;
  sign::Secret slots_{kTailFileSize};
  std::size_t current_ = 0;
  bool has_next_ = false;
};

}  // namespace ratchetlog
