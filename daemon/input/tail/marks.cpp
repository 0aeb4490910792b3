#include "daemon/input/tail/marks.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "schema/base/bytes.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog::input {
namespace {

std::uint64_t sip_hash(std::string_view bytes,
                       const std::array<std::uint8_t, crypto_shorthash_KEYBYTES>& key) {
  std::array<std::uint8_t, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(hash.data(), bytes_of(bytes).data(), bytes.size(), key.data());
  return ByteReader(hash).integer<std::uint64_t>();
}

}  // namespace

ContentMarks::ContentMarks(const std::filesystem::path& log_folder, const std::string& url, Micros now)
    : listener_(static_cast<std::uint32_t>(sip_hash(url, {}))),
      file_(log_folder / fmt::format("file-marks-{:08x}", listener_)),
      made_at_(now),
      caught_up_at_(now) {
  struct stat status {};
  const std::string saved = stat(file_.c_str(), &status) == 0 ? read_small_file(file_, 1 << 20) : "";
  is_new_ = saved.size() < key_.size() + sizeof made_at_;
  if (is_new_) {
    randombytes_buf(key_.data(), key_.size());
    return;
  }
  ByteReader fields(bytes_of(saved));
  std::ranges::copy(fields.bytes(key_.size()), key_.begin());
  made_at_ = fields.integer<Micros>();
  while (!fields.rest().empty()) first_places_.emplace_back(text_of(fields.counted()));
  caught_up_at_ = status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec / 1000;
}

void ContentMarks::save(const std::vector<std::string>& first_places) {
  ByteWriter fields;
  fields.bytes(key_).integer(made_at_);
  for (const std::string& place : first_places) fields.counted(bytes_of(place));
  write_whole_file(file_, text_of(fields.view()), 0600, IfPresent::kReplace);
}

void ContentMarks::note_caught_up(Micros time, bool for_sure) {
  caught_up_at_ = time;
  if (!for_sure && std::abs(time - noted_at_) < kMinute) return;
  noted_at_ = time;
  // If this fails, a gap is only suspected too readily.
  const timespec stamp{time / kSecond, time % kSecond * 1000};
  utimensat(AT_FDCWD, file_.c_str(), std::array{stamp, stamp}.data(), 0);
}

std::uint64_t ContentMarks::of(std::string_view bytes) const { return sip_hash(bytes, key_); }

}  // namespace ratchetlog::input
